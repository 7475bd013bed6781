# Give the folders speech and noise, and the file recordings, with -p.
model: steernet
clips: 200
seed: 0
output: runs/results
