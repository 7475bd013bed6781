# The first stage of evidssl/weights/steernet-pairwise.safetensors, to be trained in runs/pairwise-first.
model: steernet-pairwise
loss: ordinal
protocol: {wide: 0.55, paper-turned: 0.2, paper-still: 0.1, paper-moving: 0.15}
steps: 14000
batch: 8
frames: 20
learning_rate: 0.002
calibration_scenes: 3000
seed: 0
