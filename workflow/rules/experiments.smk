# Further experiments need no rule of their own: see docs/extending.md.
further_figures = []


rule run_experiment:
    """Run any job that is planned as experiments/NAME."""
    input:
        job("experiments/{name}"),
    output:
        "results/experiments/{name}.zip",
    log:
        "logs/experiments/{name}.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
        gpu=gpus("experiments/{name}"),
    shell:
        JOB
