#!/usr/bin/env bash
# Go's external linker (-ldflags=-extld). gocv and go-astiav bind every library of OpenCV and FFmpeg, and loading
# those that we never call takes a fifth of each start. This drops the unused bindings and then their libraries.
# If the link fails on an undefined symbol, a library below has come into use.
[ "$(uname)" = Linux ] || exec "${CXX:-c++}" "$@"

# A release keeps its libraries beside the program, and those come first.
arguments=('-Wl,-rpath,$ORIGIN/../lib/mobilestorm')
for argument; do
  case $argument in
    -lopencv_core | -lopencv_dnn | -lopencv_imgproc) ;;
    # Never called, but their bindings cannot be parted from those that are.
    -lopencv_calib3d | -lopencv_features2d | -lopencv_objdetect) ;;
    -lopencv_* | -lavdevice) continue ;;
  esac
  arguments+=("$argument")
done
exec "${CXX:-c++}" "${arguments[@]}" -Wl,--gc-sections
