# Reduced, for two processor cores. Run from the top of the repository, and give -p data DATA.
models:
  SteerNet: steernet
  SI-GCC-CNN: nbs/experiments/recipes/two-core/si-gcc-cnn.yaml
  SI-CNN: nbs/experiments/recipes/two-core/si-cnn.yaml
  SRP-PHAT: srp-phat
steps: null
trials: 15
runs: runs
output: runs/results
