# Give the folders speech, noise and events with -p.
arrays: [respeaker-usb, uma-8, pair-8cm]
meetings: 12
seconds: 45
output: runs/results
