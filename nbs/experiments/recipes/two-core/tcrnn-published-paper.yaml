# Pi and Yu's network at full width, on raw spectra, with their optimiser and Eq. 7.
# Reduced: short clips, and about 90 minutes of one core without bfloat16.
model: tcrnn
loss: paper
array: pair-8cm
protocol: {paper-still: 0.5, paper-moving: 0.5}
steps: 6000
batch: 8
frames: 4
optimiser: adam
learning_rate: 0.001
calibration_scenes: 100
