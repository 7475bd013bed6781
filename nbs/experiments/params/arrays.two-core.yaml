# Reduced, for two processor cores. Run from the top of the repository, and give -p data DATA.
models:
  SteerNet: steernet
  TCRNN, 2 mics: nbs/experiments/recipes/two-core/tcrnn-narrow-pair.yaml
  TCRNN, 4 mics: nbs/experiments/recipes/two-core/tcrnn-narrow-ring4.yaml
  TCRNN, 8 mics: nbs/experiments/recipes/two-core/tcrnn-narrow-ring8.yaml
  GCC-PHAT: gcc-phat
snrs: [-1, -3, -5, -10, -15]
clips: 60
runs: runs
output: runs/results
