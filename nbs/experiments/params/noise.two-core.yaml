# Reduced, for two processor cores. Run from the top of the repository, and give -p data DATA.
models:
  SteerNet: steernet
  TCRNN: tcrnn
  TLSTM: nbs/experiments/recipes/two-core/tlstm.yaml
  SRP-PHAT: srp-phat
clips: 80
runs: runs
output: runs/results
