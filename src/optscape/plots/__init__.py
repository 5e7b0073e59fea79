"""Tables in, a figure and the numbers that it draws out."""
