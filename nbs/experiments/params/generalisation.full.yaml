# The paper's size, for a GPU. Run from the top of the repository, and give -p data DATA.
models:
  SteerNet: steernet
  SI-GCC-CNN: nbs/experiments/recipes/full/si-gcc-cnn.yaml
  SI-CNN: nbs/experiments/recipes/full/si-cnn.yaml
  SRP-PHAT: srp-phat
steps: null
trials: 200
runs: runs
workers: 8
output: runs/full/results
