# Reduced, for two processor cores. Run from the top of the repository, and give -p data DATA.
models:
  TCRNN: nbs/experiments/recipes/two-core/tcrnn-narrow-pair.yaml
  TCRNN, no attention: nbs/experiments/recipes/two-core/tcrnn-narrow-no-attention.yaml
  SELDnet: nbs/experiments/recipes/two-core/seldnet.yaml
  SELDnet, evidential head: nbs/experiments/recipes/two-core/seldnet-evidential.yaml
  Pairwise SteerNet, paper: nbs/experiments/recipes/two-core/steernet-paper.yaml
  Pairwise SteerNet, released: nbs/experiments/recipes/two-core/steernet-released.yaml
  Pairwise SteerNet, ordinal: nbs/experiments/recipes/two-core/steernet-ordinal.yaml
  Pairwise SteerNet, softmax: nbs/experiments/recipes/two-core/steernet-softmax.yaml
  Pairwise SteerNet, shipped: steernet-pairwise
  SRP-PHAT: srp-phat
contrasts:
  - ["TCRNN, no attention", "TCRNN"]
  - ["SELDnet, evidential head", "SELDnet"]
  - ["Pairwise SteerNet, paper", "Pairwise SteerNet, softmax"]
  - ["Pairwise SteerNet, released", "Pairwise SteerNet, softmax"]
  - ["Pairwise SteerNet, ordinal", "Pairwise SteerNet, softmax"]
clips: 150
runs: runs
output: runs/results
