# Pi and Yu's size: 10,000 clips, 150 times over. The loss is the one that their code trains with.
model: tcrnn
loss: released
array: pair-8cm
protocol: {paper-still: 0.5, paper-moving: 0.5}
scenes: 10000
steps: 187500
batch: 8
frames: 25
optimiser: adam
learning_rate: 0.001
calibration_scenes: 998
