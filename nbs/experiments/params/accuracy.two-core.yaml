# Reduced, for two processor cores. Run from the top of the repository, and give -p data DATA.
models:
  SteerNet: steernet
  TCRNN: tcrnn
  TLSTM: nbs/experiments/recipes/two-core/tlstm.yaml
  FN-SSL: nbs/experiments/recipes/two-core/fn-ssl.yaml
  SRP-DNN: nbs/experiments/recipes/two-core/srp-dnn.yaml
  SELDnet: nbs/experiments/recipes/two-core/seldnet.yaml
  GCC-PHAT: gcc-phat
  SRP-PHAT: srp-phat
  MUSIC: music
clips: 100
runs: runs
output: runs/results
