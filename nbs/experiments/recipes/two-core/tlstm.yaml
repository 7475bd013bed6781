# Reduced: an eighth of the width, no dropout, aligned input, short clips, and distilled from the pairwise SteerNet.
model: tlstm
options: {width: 32, dropout: 0, input: aligned}
teacher: steernet-pairwise
array: pair-8cm
protocol: {paper-still: 0.35, paper-moving: 0.3, paper-turned: 0.25, paper-mild: 0.1}
steps: 3000
batch: 3
frames: 9
learning_rate: 0.005
calibration_scenes: 100
