# The paper's size, for a GPU. Run from the top of the repository.
backbones:
  SteerNet: steernet
  TCRNN: tcrnn
  TLSTM: tlstm
  FN-SSL: fn-ssl
  SRP-DNN: srp-dnn
  SELDnet: seldnet
  GCC-PHAT: gcc-phat
  SRP-PHAT: srp-phat
  MUSIC: music
frames: 25
clips: 5000
device: auto
output: runs/full/results
