# Jobs are short and many; solving for the best order takes longer than it saves.
scheduler: greedy
show-failed-logs: true
