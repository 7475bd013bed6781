# Reduced, for two processor cores. Run from the top of the repository, and give -p data DATA.
models:
  ordinal: nbs/experiments/recipes/two-core/steernet-ordinal.yaml
  paper: nbs/experiments/recipes/two-core/steernet-paper.yaml
  released: nbs/experiments/recipes/two-core/steernet-released.yaml
  softmax: nbs/experiments/recipes/two-core/steernet-softmax.yaml
  member 1: nbs/experiments/recipes/two-core/steernet-softmax-1.yaml
  member 2: nbs/experiments/recipes/two-core/steernet-softmax-2.yaml
  dropout: nbs/experiments/recipes/two-core/steernet-dropout.yaml
  shipped: steernet-pairwise
passes: 8
clips: 100
runs: runs
output: runs/results
