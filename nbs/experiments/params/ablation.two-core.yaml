# Reduced, for two processor cores. Run from the top of the repository, and give -p data DATA.
models:
  TCRNN: nbs/experiments/recipes/two-core/tcrnn-narrow-pair.yaml
  TCRNN, no attention: nbs/experiments/recipes/two-core/tcrnn-narrow-no-attention.yaml
  SteerNet, paper: nbs/experiments/recipes/two-core/steernet-paper.yaml
  SteerNet, released: nbs/experiments/recipes/two-core/steernet-released.yaml
  SteerNet, ordinal: nbs/experiments/recipes/two-core/steernet-ordinal.yaml
  SteerNet, softmax: nbs/experiments/recipes/two-core/steernet-softmax.yaml
  SteerNet, shipped: steernet-pairwise
  SRP-PHAT: srp-phat
contrasts:
  - ["TCRNN, no attention", "TCRNN"]
  - ["SteerNet, paper", "SteerNet, softmax"]
  - ["SteerNet, released", "SteerNet, softmax"]
  - ["SteerNet, ordinal", "SteerNet, softmax"]
clips: 150
runs: runs
output: runs/results
