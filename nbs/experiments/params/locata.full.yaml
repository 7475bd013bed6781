# The paper's size, for a GPU. Run from the top of the repository, and give -p data DATA.
models:
  SteerNet: steernet
  TCRNN: nbs/experiments/recipes/full/tcrnn.yaml
  TLSTM: nbs/experiments/recipes/full/tlstm.yaml
  FN-SSL: nbs/experiments/recipes/full/fn-ssl.yaml
  SRP-DNN: nbs/experiments/recipes/full/srp-dnn.yaml
  SELDnet: nbs/experiments/recipes/full/seldnet.yaml
  SRP-PHAT: srp-phat
runs: runs
workers: 8
output: runs/full/results
