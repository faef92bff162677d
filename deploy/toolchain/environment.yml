name: mobilestorm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - ffmpeg=8.0
  - libopencv=4.13.0=headless*
  - pkg-config
