"""One module for each experiment: settings in, tables out."""
