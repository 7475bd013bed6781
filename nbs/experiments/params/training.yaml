# The first stage of evidssl/weights/steernet.safetensors, for papermill -f or for evidssl train --recipe.
model: steernet
start: steernet-pairwise
options: {smoother: 0}
protocol: {conversation: 0.45, field: 0.22, hard: 0.33}
steps: 7518
batch: 6
frames: 20
learning_rate: 0.0025
calibration_scenes: 8
seed: 2
