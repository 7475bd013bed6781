# The second stage, with more practice on pairs. It goes on from training.yaml's model.
start: runs/steernet-first/model.safetensors
protocol: {hard: 0.5, conversation: 0.26, field: 0.16, ordinary: 0.08}
steps: 5398
batch: 8
frames: 20
learning_rate: 0.0015
calibration_scenes: 8
seed: 3
