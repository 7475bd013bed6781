microphones: [2, 4, 6, 8, 16, 32]
seconds: 5.0
long_seconds: 120.0
repeats: 3
processes: true
output: nbs/experiments/results
