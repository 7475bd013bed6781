# The paper's size, for a GPU. Run from the top of the repository, and give -p data DATA.
models:
  SteerNet: steernet
  TCRNN: nbs/experiments/recipes/full/tcrnn.yaml
  TLSTM: nbs/experiments/recipes/full/tlstm.yaml
  SRP-PHAT: srp-phat
clips: 5000
runs: runs
workers: 8
output: runs/full/results
