# Reduced, for two processor cores. Run from the top of the repository.
backbones:
  SteerNet: steernet
  Pairwise SteerNet: steernet-pairwise
  TCRNN: tcrnn
  TLSTM: tlstm
  FN-SSL: fn-ssl
  SRP-DNN: srp-dnn
  SELDnet: seldnet
  GCC-PHAT: gcc-phat
  SRP-PHAT: srp-phat
  MUSIC: music
frames: 25
clips: 4
device: cpu
output: runs/results
