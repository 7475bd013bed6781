# Reduced: half the width, aligned input, short clips.
model: tcrnn
options: {width: 32, input: aligned}
array: pair-8cm
protocol: {paper-still: 0.35, paper-moving: 0.3, paper-turned: 0.25, paper-mild: 0.1}
steps: 1000
batch: 8
frames: 6
learning_rate: 0.002
calibration_scenes: 100
