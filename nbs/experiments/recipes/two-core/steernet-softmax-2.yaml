# Reduced: as steernet-softmax with another seed, for an ensemble.
model: steernet-pairwise
loss: softmax
array: pair-8cm
protocol: {paper-still: 0.35, paper-moving: 0.3, paper-turned: 0.25, paper-mild: 0.1}
steps: 700
batch: 8
frames: 12
learning_rate: 0.004
calibration_scenes: 50
seed: 2
