# snakemake --profile profiles/slurm; add your account and partition with --default-resources.
executor: slurm
jobs: 50
latency-wait: 60
