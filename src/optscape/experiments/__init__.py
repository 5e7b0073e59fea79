"""One module per experiment: settings in, tables out."""
