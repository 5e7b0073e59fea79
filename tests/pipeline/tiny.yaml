oscillating:
  epsilons: [0.2]
  race: {epsilons: [0.08], steps: 20}
manifold: {step_sizes: [0.01], steps: [50]}
students:
  seeds: 1
  epochs: 300
  layers: 2
  width: 8
  step_size: 5e-2
  teacher: {layers: 2, width: 3, samples: 4, inputs: 3}
logistic: {regularisers: [l2], epochs: 2, seeds: 3}
style: {dpi: 40}
theory:
  heavy_ball: {horizon: 8}
  acceleration: {condition_numbers: [100, 10000], epsilons: [0.02, 0.06], tolerance: 1e-10}
  additive: {steps: 50, decreasing_steps: 3000, runs: 50}
  multiplicative: {large_sigma: 2, steps: 50, runs: 200}
  rates: {curvatures: [1], steps: 2000, runs: 200, batches: 8, counterexample_steps: 10000000}
  lemmas: {points: 200}
geometry:
  aiming: {distances: [0.001, 0.01], directions: 1}
  surfaces: {probes: 2, lanczos_steps: 10, points: 5}
  profile: {smallest_gap: 1e-3, points_per_decade: 1}
robustness:
  grid:
    logistic: {counter: [epoch, iteration], row_scaling: [], horizon: []}
    manifold: {start: [], mu: []}
    race: {start: [], mu: []}
    students: {initialisation: [pytorch], teacher_seed: [], precision: []}
