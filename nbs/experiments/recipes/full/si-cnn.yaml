# Shahoud and Agafonov's 6,000 clips, 100 times over; they do not give their epochs.
model: si-cnn
array: cross-4cm
protocol: second-paper
scenes: 6000
steps: 18750
batch: 32
frames: 5
optimiser: adam
learning_rate: 0.0003
calibration_scenes: 1000
