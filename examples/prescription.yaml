# What is a theorem's prescription worth beside tuned methods? Run `optscape compare prescription.yaml --out DIR`.
problems:
  valley: {function: valley.py:valley, start: [2, 1], noise: {multiplicative: 2}, budget: 200}
  machines: {data: machines.csv, label: failed, row_scaling: columns, batch_size: 16}
budget: 1000
trials: 30
methods:
  prescribed AGNES: {use: agnes, prescribed: true}
  # Its sigma is the measured one, and the rest is tuned.
  tuned AGNES: {use: agnes, prescribed: true, tune: {step_size: auto, mu: auto}}
  SGD: {use: sgd, tune: {learning_rate: auto, momentum: [0, 0.9, 0.99]}}
  Adam: {use: adam, tune: {learning_rate: auto, b1: [0, 0.9, 0.99]}}
