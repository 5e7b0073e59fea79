# The experiment again, under other values of the settings that the paper omits.
from optscape.papers.curvature.variants import Grids

curvature_grids = Grids(curvature)


use rule solve_logistic as vary_optima with:
    output:
        "results/variants/optima/{variant}.zip",
    priority: 0
    group:
        "variants"
    params:
        settings=lambda wildcards: curvature_grids.problems[wildcards.variant],


use rule train_logistic as vary_logistic with:
    input:
        optima=curvature_grids.optima_file,
    output:
        "results/variants/logistic/{variant}/{regulariser}.zip",
    priority: 0
    group:
        "variants"
    params:
        settings=lambda wildcards: curvature_grids.runs[wildcards.variant],
