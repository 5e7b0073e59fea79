# `optscape build studies` measures each checkpoint in a cached job, and writes figures/studies/digits/report.html.
# Without a workflow: optscape probe model.py:digits --model model.py:Network --weights saved --loss cross_entropy --out report
studies:
  digits:
    kind: network
    data: model.py:digits
    model: model.py:Network
    weights: saved/*.pt
    loss: cross_entropy
