# The second stage of evidssl/weights/tcrnn.safetensors: longer clips, distilled from the pairwise SteerNet.
model: tcrnn
start: runs/tcrnn-first/model.safetensors
teacher: steernet-pairwise
loss: ordinal
array: pair-8cm
protocol: {paper-still: 0.35, paper-moving: 0.2, hard: 0.37, wide: 0.08}
steps: 12000
batch: 5
frames: 16
learning_rate: 0.0015
calibration_scenes: 800
half: true
seed: 1
