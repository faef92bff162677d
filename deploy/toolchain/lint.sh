#!/usr/bin/env bash
# Runs golangci-lint on the packages given, installing it first if need be.
. deploy/toolchain/common.sh

version=2.12.2
linter=$MOBILESTORM_CACHE/golangci-lint-$version/bin/golangci-lint
if [ ! -x "$linter" ]; then
  step "Installing golangci-lint"
  conda_create golangci-lint-$version --no-deps golangci-lint=$version
fi
exec "$linter" run "$@"
