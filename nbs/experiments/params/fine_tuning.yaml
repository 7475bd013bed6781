# Run from the top of the repository, and give -p data DATA and -p responses FILE.
changes: {}
clips: 3
runs: runs
output: runs/results
