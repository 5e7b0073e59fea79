"""What papers and studies both measure, as tables: training, projections, spectra and gaps."""
