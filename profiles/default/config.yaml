# Key files decide what is stale (docs/pipeline.md), so Snakemake need only compare their dates.
rerun-triggers: mtime
max-checksum-file-size: 0
# The workflow holds a system lock instead, which a killed build cannot leave behind.
nolock: true
rerun-incomplete: true
# Jobs are short and many; solving for the best order takes longer than it saves.
scheduler: greedy
show-failed-logs: true
