#!/usr/bin/env bash
# Lists one kind of the module's Go packages:
#   portable    need no native library
#   native      link FFmpeg or OpenCV, themselves or in their tests
#   end-to-end  are the command and the tests that run it
# The first two are also split by how they are tested:
#   raced       with the race detector
#   unraced     without: the native ones, and those with wazero or SQLite, which it makes slow to run and to build
. deploy/toolchain/common.sh

go list -f '{{.ImportPath}};{{.TestImports}} {{.XTestImports}};{{.Deps}}' ./... | awk -F ';' -v want="$1" '
  { kind = "portable"; testing = "raced" }
  /wazero|sandbox\/wasm|modernc\.org\/sqlite/ { testing = "unraced" }
  /go-astiav|gocv\.io|codec\/ffmpeg|facedetect\/opencv/ { kind = "native"; testing = "unraced" }
  $1 ~ /\/app(\/|$)/ && $1 !~ /\/app\/internal\// { kind = testing = "end-to-end" }
  kind == want || testing == want { print $1 }'
