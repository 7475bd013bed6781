# The third and last stage, which adds the smoother. It goes on from training.second.yaml's model.
start: runs/steernet-second/model.safetensors
options: {smoother: 16}
protocol: {hard: 0.52, conversation: 0.24, field: 0.17, ordinary: 0.07}
steps: 5200
batch: 8
frames: 20
learning_rate: 0.0008
calibration_scenes: 1500
calibration_protocol: {hard: 0.35, conversation: 0.25, field: 0.1, ordinary: 0.3}
seed: 4
