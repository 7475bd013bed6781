# TCRNN as published, reduced. Run from the top of the repository, and give -p data DATA.
models:
  Published TCRNN, Eq. 7: nbs/experiments/recipes/two-core/tcrnn-published-paper.yaml
  Published TCRNN, released loss: nbs/experiments/recipes/two-core/tcrnn-published-released.yaml
softplus: ["Published TCRNN, released loss"]
clips: 80
runs: runs
output: runs/published/results
