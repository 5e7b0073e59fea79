race:
  mu: 0.01          # The least curvature of the quadratic. The largest is 1.
  noise: 0.01       # The standard deviation of the gradient's noise.
  steps: 400
  early_step: 40    # Where "early" is measured.
  seeds: 100

other_noises: [0.001, 0.1]

# Sizes and fonts: venue is icml, neurips, iclr, aistats or jmlr, and width is full, column or inches.
style: {venue: icml, width: column}

# Your own functions, data sets and networks can be studied here too.
studies: {}
