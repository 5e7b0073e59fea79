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
