# Reduced: one pass over as many clips as the paper's training set has.
model: si-cnn
options: {dropout: 0.1}
array: cross-4cm
protocol: second-paper
steps: 750
batch: 8
frames: 5
learning_rate: 0.001
calibration_scenes: 200
