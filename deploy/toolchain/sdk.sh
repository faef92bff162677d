#!/usr/bin/env bash
# Packs what "mobilestorm topology new" writes: the starter, and the packages that a topology imports.
. deploy/toolchain/common.sh

# Of facedetect, only the types of its results are needed. The rest would bring in other modules.
sources() {
  GOOS=wasip1 GOARCH=wasm go list -deps ./pipeline/guest ./pipeline/camera | sed -n "s|^$(go list -m)/||p" | grep -v '^facedetect' |
    while read -r package; do find "$package" -maxdepth 1 -name '*.go' ! -name '*_test.go'; done
  printf '%s\n' facedetect/result.go pipeline/examples/starter/*.go
}

sources | sort | COPYFILE_DISABLE=1 tar -cf assets/sdk.tar -T -
