microphones: [2, 4, 6, 8, 16, 32]
lengths: [1, 5, 60]
longest: {2: 3600, 8: 3600}
seconds: 5.0
stream_seconds: 60.0
repeats: 9
parts: [tracking, features, models, live, onnx, process, explorers, simulator, training]
output: nbs/experiments/results
