# Long runs, for a GPU. Run from the top of the repository, and give -p data DATA.
models:
  ordinal: nbs/experiments/recipes/two-core/steernet-ordinal.yaml
  paper: nbs/experiments/recipes/two-core/steernet-paper.yaml
  released: nbs/experiments/recipes/two-core/steernet-released.yaml
  softmax: nbs/experiments/recipes/two-core/steernet-softmax.yaml
  member 1: nbs/experiments/recipes/two-core/steernet-softmax-1.yaml
  member 2: nbs/experiments/recipes/two-core/steernet-softmax-2.yaml
  dropout: nbs/experiments/recipes/two-core/steernet-dropout.yaml
changes: {steps: 30000, frames: 24, calibration_scenes: 3000}
workers: 8
passes: 30
clips: 2000
runs: runs
output: runs/full/results
