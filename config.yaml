# "stated": the paper gives this value. "chosen": the paper is silent, or the setting is ours.

device: cpu                         # chosen: cpu or gpu, for training, probing and ensembles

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
  batch: auto                       # chosen: students in one job; auto is 1 on a CPU and up to 250 on a GPU
  epochs: 10000                     # stated
  layers: 10                        # stated: we count linear layers
  width: 35                         # stated
  step_size: 0.005                  # stated
  momentum: 0.99                    # stated
  initialisation: fan_in            # chosen: fan_in or pytorch, for the teacher too
  loss_factor: 0.5                  # chosen: times the mean squared error, as in equation (2)
  probe_at_loss: 1e-9               # chosen: a float64 student is probed where it first gets there; 0 for the end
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

theory:                             # The runs that test the theorems. The papers run none.
  heavy_ball:
    horizon: 20                     # chosen: in units of 1/sqrt(mu)
  acceleration:
    condition_numbers: [10, 30, 100, 300, 1000, 3000, 10000]  # chosen
    epsilons: [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.075, 0.08]  # chosen: of the oscillating function, R = 6
    tolerance: 1e-10                # chosen: steps are counted until f stays below this share of its start
  additive:
    mu: 0.01                        # chosen: with L = 1
    sigma: 0.1                      # chosen
    steps: 500                      # chosen
    decreasing_steps: 10000         # chosen: for Theorem 14
    runs: 2000                      # chosen
    seed: 0                         # chosen
  multiplicative:
    mu: 0.01                        # chosen: with L = 1
    sigma: 2                        # chosen: where sampling hides Nesterov's divergence
    large_sigma: 5                  # chosen: where the medians show it
    steps: 500                      # chosen
    runs: 2000                      # chosen
    seed: 0                         # chosen
  rates:
    curvatures: [0.25, 0.5, 0.75, 1]  # chosen
    sigma: 1                        # chosen: the gradient noise
    steps: 100000                   # chosen: a multiple of 1000
    runs: 192                       # chosen: in each batch
    batches: 8                      # chosen: their spread gives the exponents' intervals
    seed: 0                         # chosen
    counterexample_steps: 10000000  # chosen: a multiple of 1000
  lemmas:
    points: 2000                    # chosen: in each cloud
    seed: 0                         # chosen

geometry:                           # Measurements that go past the papers.
  aiming:
    distances: [1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3]  # chosen: from the students' minimisers
    directions: 2                   # chosen: random ones, beside the worst
    seed: 0                         # chosen
    steps: null                     # chosen: the most for one projection; null is 300 for up to 200 samples
  surfaces:                         # Of the first student.
    probes: 8                       # chosen: for the density; the trace takes eight times as many
    lanczos_steps: 150              # chosen
    reach: 1                        # chosen: of the slices
    points: 41                      # chosen: along each side of a plane
    seed: 0                         # chosen
  profile:                          # Of the curvature on the mushroom records.
    smallest_gap: 1e-6              # chosen
    points_per_decade: 2            # chosen

worst_case:                         # For the target worst_case.
  mu: 0.01                          # chosen: with L = 1
  steps: [1, 2, 3, 5, 7, 10]        # chosen

robustness:                         # Variants of what the papers omit. The settings above always count as one.
  most_students: 5                  # chosen: trained under each further variant
  grid:                             # The ledger rests on this grid. An empty list keeps the value from above.
    logistic:
      counter: [epoch, iteration]   # chosen
      start: []                     # chosen
      sampling: []                  # chosen
      row_scaling: [raw, unit]      # chosen
      horizon: [0.1, 0.3, 1]        # chosen: times logistic.epochs
    manifold:
      start: [[2, 1.5], [1, 0.48]]  # chosen: outside and inside the theory's region
      mu: [2, 3.5]                  # chosen
    race:
      start: [1, 0.8]               # chosen
      mu: [aiming, pl]              # chosen
    students:
      initialisation: []            # chosen: pytorch stalls far from the minimisers, so it is left to the full grid
      loss_factor: []               # chosen
      teacher_seed: [0, 1]          # chosen
      precision: [float64, float32]  # chosen
  full:                             # For the target robustness.
    logistic:
      counter: [epoch, iteration]   # chosen
      start: [zero, random]         # chosen
      sampling: [independent, shuffled]  # chosen
      row_scaling: [raw, unit]      # chosen
      horizon: [0.1, 0.3, 1]        # chosen
    manifold:
      start: [[2, 1.5], [1.5, 1], [1, 0.48]]  # chosen
      mu: [1, 2, 3.5]               # chosen
    race:
      start: [1, 0.8, 0.7]          # chosen: f repeats itself each time x shrinks by exp(-pi/R), about 0.59
      mu: [aiming, pl, pl_sharp]    # chosen
    students:
      initialisation: [fan_in, pytorch]  # chosen
      loss_factor: [0.5, 1]         # chosen
      teacher_seed: [0, 1, 2]       # chosen
      precision: [float64, float32]  # chosen

studies: {}                         # Your own functions, data sets and networks: see docs/studies.md.

style:                              # A change here redraws and never recomputes.
  venue: none                       # chosen: or icml, neurips, iclr, aistats or jmlr, for its widths and fonts
  width: full                       # chosen: full, column, or inches; 6.75 and 3.25 without a venue
  font: serif                       # chosen: serif, which is the venue's if there is one, or sans
  font_size: null                   # chosen: points; null takes the venue's, or 9
  dpi: 200                          # chosen: of the PNGs
  palette: ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]  # chosen: Okabe and Ito's colours
