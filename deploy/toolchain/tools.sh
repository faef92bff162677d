#!/usr/bin/env bash
# Installs FFmpeg and OpenCV, and Go and Node.js where the machine's are missing or too old.
. deploy/toolchain/common.sh

have "${CC:-cc}" && have "${CXX:-c++}" ||
  fail "a C and C++ compiler is needed: install build-essential, or on macOS run xcode-select --install"

# The copy of environment.yml is written last, so an interrupted install starts again.
if ! cmp -s deploy/toolchain/environment.yml "$MOBILESTORM_NATIVE/environment.yml"; then
  step "Installing FFmpeg and OpenCV into $MOBILESTORM_NATIVE (a few minutes, once)"
  rm -rf "$MOBILESTORM_NATIVE"
  conda_tool env create --yes --prefix "$MOBILESTORM_NATIVE" --file deploy/toolchain/environment.yml
  cp deploy/toolchain/environment.yml "$MOBILESTORM_NATIVE/"
fi

# The program opens this by its plain name, which only a development package would give it.
for library in "$MOBILESTORM_NATIVE"/lib/libopenvino_c.so.*.*; do
  [ ! -e "$library" ] || ln -sf "${library##*/}" "$MOBILESTORM_NATIVE/lib/libopenvino_c.so"
done

# A recent Go fetches the exact version in go.mod by itself.
if ! go list -m >/dev/null 2>&1; then
  step "Installing Go"
  conda_create go 'go-nocgo>=1.26'
  . deploy/toolchain/env.sh
  go list -m >/dev/null || fail "could not get $(grep '^go ' go.mod): install it and run make again"
fi

if ! node -e 'const [major, minor] = process.versions.node.split(".").map(Number)
  process.exit(major > 20 || (major === 20 && minor >= 19) ? 0 : 1)' 2>/dev/null || ! have npm; then
  step "Installing Node.js"
  conda_create node 'nodejs>=22'
fi
