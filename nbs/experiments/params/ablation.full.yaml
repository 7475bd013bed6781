# The paper's size, for a GPU. Run from the top of the repository, and give -p data DATA.
models:
  TCRNN, released: nbs/experiments/recipes/full/tcrnn.yaml
  TCRNN, no attention: nbs/experiments/recipes/full/tcrnn-no-attention.yaml
  TCRNN, paper: nbs/experiments/recipes/full/tcrnn-paper.yaml
  TCRNN, ordinal: nbs/experiments/recipes/full/tcrnn-ordinal.yaml
  TCRNN, softmax: nbs/experiments/recipes/full/tcrnn-softmax.yaml
  Pairwise SteerNet, shipped: steernet-pairwise
  SRP-PHAT: srp-phat
contrasts:
  - ["TCRNN, no attention", "TCRNN, released"]
  - ["TCRNN, paper", "TCRNN, softmax"]
  - ["TCRNN, released", "TCRNN, softmax"]
  - ["TCRNN, ordinal", "TCRNN, softmax"]
clips: 5000
runs: runs
workers: 8
output: runs/full/results
