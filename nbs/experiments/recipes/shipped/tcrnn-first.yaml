# The first stage of evidssl/weights/tcrnn.safetensors, to be trained in runs/tcrnn-first.
model: tcrnn
options: {input: aligned, relu_first: false}
loss: ordinal
array: pair-8cm
protocol: {paper-still: 0.3, paper-moving: 0.3, paper-turned: 0.25, wide: 0.15}
steps: 3000
batch: 8
frames: 8
learning_rate: 0.002
calibration_scenes: 1200
half: true
