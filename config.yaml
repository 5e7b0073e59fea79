# "stated": the paper gives this value. "chosen": the paper is silent, or the setting is ours.

oscillating:                        # Nesterov paper, Example 1 and Figures 1 and 4
  epsilons: [0.2, 0.1, 0.05]        # stated
  frequency: 6                      # chosen: the R at which Figure 1's caption is true
  printed_frequency: 2              # stated
  race:
    frequency: 6                    # stated
    epsilons: [0.075, 0.08, 0.085]  # stated
    start: 1                        # chosen
    steps: 500                      # chosen: f underflows near step 2000
    mu: aiming                      # chosen: the constant behind the momentum; aiming, pl or pl_sharp

manifold:                           # Nesterov paper, Figure 2
  step_sizes: [0.01, 0.001]         # stated
  steps: [800, 8000]                # stated
  start: [2, 1.5]                   # chosen
  mu: 2                             # chosen

students:                           # Nesterov paper, Figure 3
  seeds: 5                          # stated: how many students
  epochs: 10000                     # stated
  layers: 10                        # stated: we count linear layers
  width: 35                         # stated
  step_size: 0.005                  # stated
  momentum: 0.99                    # stated
  initialisation: fan_in            # chosen: fan_in or pytorch, for the teacher too
  loss_factor: 0.5                  # chosen: times the mean squared error, as in equation (2)
  teacher:
    layers: 7                       # stated
    width: 20                       # stated
    samples: 100                    # stated
    inputs: 12                      # stated: we draw them standard normal
    seed: 0                         # chosen
  probe:
    reach: 1                        # stated
    spacing: 0.01                   # stated

logistic:                           # Curvature paper, Figure 1
  regularisers: [none, norm, g, l2] # stated
  strength: 0.001                   # stated
  constant_step: 0.01               # stated
  step_scale: 0.1                   # stated: the steps are step_scale / t^(1/(2-h))
  curvatures: [0, 0.25, 0.5, 0.75, 1]  # stated: the values of h
  seeds: 10                         # stated
  window: 3                         # stated: of the moving mean
  epochs: 100                       # chosen
  counter: epoch                    # chosen: what t counts; epoch or iteration
  start: zero                       # chosen: zero or random
  sampling: independent             # chosen: independent, shuffled or file
  row_scaling: raw                  # chosen: raw, unit or columns

style:                              # A change here redraws and never recomputes.
  width: 6.75                       # chosen: inches
  font: serif                       # chosen: serif or sans
  font_size: 9                      # chosen: points
  dpi: 200                          # chosen: of the PNGs
  palette: ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]  # chosen: Okabe and Ito's colours
