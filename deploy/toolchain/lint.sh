#!/usr/bin/env bash
# Runs golangci-lint on the packages given, installing it first if need be.
. deploy/toolchain/common.sh

version=2.12.2
linter=$MOBILESTORM_CACHE/golangci-lint-$version/bin/golangci-lint
if [ ! -x "$linter" ]; then
  step "Installing golangci-lint"
  conda_create golangci-lint-$version --no-deps golangci-lint=$version
fi
# Cached findings name their files by absolute path, so with a shared cache one checkout would report another's.
export GOLANGCI_LINT_CACHE=$MOBILESTORM_CACHE/lint$PWD
exec "$linter" run "$@"
