# Give the folders speech and noise with -p.
arrays: [respeaker-usb, ami-array1]
meetings: 4
seconds: 40
passes: 20
output: runs/results
