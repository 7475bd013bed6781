microphones: [2, 4, 8, 16]
lengths: [1, 5, 60]
longest: {2: 3600}
seconds: 5.0
stream_seconds: 60.0
repeats: 5
parts: [tracking, features, models, live, folder, process, explorers, memory, simulator, training]
output: runs/results
