# The experiments again, under other values of the settings that the paper omits.
from optscape.papers.nesterov.variants import Grids

nesterov_grids = Grids(nesterov)


use rule label_inputs as vary_teacher with:
    output:
        "results/variants/teacher/{variant}.zip",
    priority: 0
    params:
        settings=lambda wildcards: nesterov_grids.teachers[wildcards.variant].part(Teacher),
        initialisation=lambda wildcards: nesterov_grids.teachers[wildcards.variant].initialisation,


use rule train_student as vary_student with:
    input:
        teacher=nesterov_grids.teacher_file,
    output:
        "results/variants/students/{variant}/{seeds}.zip",
    priority: 0
    group:
        "variants"
    params:
        settings=nesterov_grids.training,
        seeds=lambda wildcards: nesterov_grids.batches[wildcards.seeds],
        precision=lambda wildcards: nesterov_grids.students[wildcards.variant].precision,


use rule probe_student as vary_probe with:
    input:
        teacher=nesterov_grids.teacher_file,
        students=["results/variants/students/{variant}/{seeds}.zip"],
    output:
        "results/variants/probes/{variant}/{seeds}.zip",
    priority: 0
    group:
        "variants"
    params:
        training=nesterov_grids.training,


use rule run_manifold as vary_manifold with:
    output:
        "results/variants/manifold/{variant}.zip",
    params:
        settings=lambda wildcards: nesterov_grids.manifolds[wildcards.variant],


use rule run_race as vary_race with:
    output:
        "results/variants/race/{variant}.zip",
    params:
        settings=lambda wildcards: nesterov_grids.races[wildcards.variant],
