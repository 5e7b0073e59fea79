# One study of each kind. `optscape build studies` writes them to figures/studies/.
# Any setting of the papers' own config can be overridden here too.
studies:
  valley:
    kind: function
    function: valley.py:valley
    start: [2, 1]
    optimiser: optimisers.py:adam

  machines:
    kind: dataset
    data: machines.csv
    label: failed
    row_scaling: columns
    epochs: 30
    optimiser: optimisers.py:heavy_ball
    readings:
      counter: [epoch, iteration]

  waves:
    kind: network
    data: waves.csv
    sizes: [3, 16, 16, 1]
    epochs: 3000
    step_size: 0.02

  race:
    kind: comparison
    problems:
      machines: {data: machines.csv, label: failed, row_scaling: columns}
    batch_size: 16
    budget: 500
    methods:
      Adam: {use: adam, tune: {learning_rate: auto}}
      Heavy ball: {use: optimisers.py:HeavyBall, momentum: 0.9, tune: {step_size: auto}}
