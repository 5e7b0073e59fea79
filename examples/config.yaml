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
