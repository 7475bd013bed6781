# As tcrnn-published-paper.yaml, but the KL weight rises at the pace of full/tcrnn-paper.yaml, and ends at 0.064.
# Reduced: short clips, and about 40 minutes of one core without bfloat16.
model: tcrnn
loss: paper
array: pair-8cm
protocol: {paper-still: 0.5, paper-moving: 0.5}
steps: 2400
batch: 8
frames: 4
optimiser: adam
learning_rate: 0.001
kl_steps: 37500
calibration_scenes: 100
