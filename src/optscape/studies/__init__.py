"""The same experiments on a user's own function, data set or network."""
