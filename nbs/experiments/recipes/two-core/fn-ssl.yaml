# Reduced: an eighth of the width, no dropout, aligned input, short clips.
model: fn-ssl
options: {width: 32, dropout: 0, input: aligned}
array: pair-8cm
protocol: {paper-still: 0.35, paper-moving: 0.3, paper-turned: 0.25, paper-mild: 0.1}
steps: 1200
batch: 4
frames: 5
learning_rate: 0.006
calibration_scenes: 100
