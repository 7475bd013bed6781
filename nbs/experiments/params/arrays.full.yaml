# The paper's size, for a GPU. Run from the top of the repository, and give -p data DATA.
models:
  SteerNet: steernet
  TCRNN, 2 mics: nbs/experiments/recipes/full/tcrnn.yaml
  TCRNN, 4 mics: nbs/experiments/recipes/full/tcrnn-ring4.yaml
  TCRNN, 8 mics: nbs/experiments/recipes/full/tcrnn-ring8.yaml
  GCC-PHAT: gcc-phat
snrs: [-1, -2, -3, -4, -5, -10, -15]
clips: 5000
runs: runs
workers: 8
output: runs/full/results
