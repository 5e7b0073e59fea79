# snakemake --profile profiles/slurm; add your account and partition with --default-resources.
executor: slurm
jobs: 50
latency-wait: 60
# Drawing, tables and other jobs of a second or two are local rules, and run where Snakemake does.
local-cores: 2
# The most that one group of jobs asks of a node.
cores: 8
resources: [gpu=1]
set-resource-scopes: [gpu=local]
# A student's four steps are one Slurm job. So are a few variants, and a few groups of theorems.
groups:
  train_student: student
  probe_student: student
  project_student: student
  retrain_student: student
  solve_logistic: logistic
  train_logistic: logistic
  measure_curvature: logistic
group-components:
  variants: 4
  theorems: 3
