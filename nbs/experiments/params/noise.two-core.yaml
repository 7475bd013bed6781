# Reduced, for two processor cores. Run from the top of the repository, and give -p data DATA.
models:
  SteerNet: steernet
  TCRNN: tcrnn
  Published TCRNN, Eq. 7: nbs/experiments/recipes/two-core/tcrnn-published-paper.yaml
  Published TCRNN, released loss: nbs/experiments/recipes/two-core/tcrnn-published-released.yaml
  TLSTM: nbs/experiments/recipes/two-core/tlstm.yaml
  SRP-PHAT: srp-phat
clips: 80
runs: runs
output: runs/results
