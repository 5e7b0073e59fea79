"""What a reader gets: the HTML report, LaTeX tables, named numbers and the manuscript."""
