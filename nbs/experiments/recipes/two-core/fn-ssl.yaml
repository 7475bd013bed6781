# Reduced as tlstm.yaml is, with the evidential head, since distillation needs a distribution over direction.
model: fn-ssl
options: {width: 32, dropout: 0, input: aligned}
loss: ordinal
teacher: steernet-pairwise
array: pair-8cm
protocol: {paper-still: 0.35, paper-moving: 0.3, paper-turned: 0.25, paper-mild: 0.1}
steps: 1700
batch: 3
frames: 9
learning_rate: 0.005
calibration_scenes: 100
