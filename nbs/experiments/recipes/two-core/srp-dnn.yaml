# Reduced: aligned input, short clips.
model: srp-dnn
options: {input: aligned}
array: pair-8cm
protocol: {paper-still: 0.35, paper-moving: 0.3, paper-turned: 0.25, paper-mild: 0.1}
steps: 900
batch: 8
frames: 6
learning_rate: 0.002
calibration_scenes: 100
