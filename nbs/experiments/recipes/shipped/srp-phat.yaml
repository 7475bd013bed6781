# The recipe of evidssl/weights/srp-phat.safetensors: four numbers, and a calibration.
model: srp-phat
protocol: {wide: 0.6, paper-turned: 0.4}
optimiser: adam
steps: 120
batch: 4
frames: 6
learning_rate: 0.15
calibration_scenes: 500
