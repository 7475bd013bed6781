# The second stage of evidssl/weights/steernet-pairwise.safetensors.
model: steernet-pairwise
start: runs/pairwise-first/model.safetensors
options: {hindsight: 16}
loss: ordinal
protocol: {hard: 0.66, wide: 0.27, ordinary: 0.07}
steps: 19000
batch: 8
frames: 20
learning_rate: 0.0012
calibration_scenes: 4000
# Training dwells on one talker and a pair. The margins must hold for every array, and for several talkers.
calibration_protocol: {wide: 0.45, hard: 0.4, ordinary: 0.15}
seed: 1
