# Pi and Yu's network at full width, on raw spectra, with their optimiser and Eq. 7.
# Reduced: short clips, and far fewer steps.
model: tcrnn
loss: paper
array: pair-8cm
protocol: {paper-still: 0.5, paper-moving: 0.5}
steps: 1500
batch: 8
frames: 4
optimiser: adam
learning_rate: 0.001
calibration_scenes: 100
