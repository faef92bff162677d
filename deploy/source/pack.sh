#!/usr/bin/env bash
# Packs this checkout, with the models and the sample that make put in assets/, for a machine that
# conda-forge does not serve. build.sh builds it there, and its node then has the appliance's version and detector.
cd "$(dirname "$0")/../.."
. deploy/toolchain/common.sh

make setup
bundle=bin/mobilestorm-source.tar.gz
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
mkdir -p bin "$staging/mobilestorm"
{ git ls-files -z && git ls-files -z --others assets; } | tar -c --null -T - | tar -x -C "$staging/mobilestorm"
git describe --tags --always --dirty >"$staging/mobilestorm/VERSION"
tar -czf $bundle -C "$staging" mobilestorm
step "Wrote $bundle"
