#!/usr/bin/env bash
# Lists one kind of the module's Go packages:
#   portable    need no native library
#   native      link FFmpeg or OpenCV, themselves or in their tests
#   end-to-end  are the command and the tests that run it
. deploy/toolchain/common.sh

go list -f '{{.ImportPath}} {{.Deps}} {{.TestImports}} {{.XTestImports}}' ./... | awk -v want="$1" '
  { kind = "portable" }
  /go-astiav|gocv\.io|codec\/ffmpeg|facedetect\/opencv/ { kind = "native" }
  $1 ~ /\/app(\/|$)/ && $1 !~ /\/app\/internal\// { kind = "end-to-end" }
  kind == want { print $1 }'
