#!/usr/bin/env bash
# fuzz.sh TIME runs every fuzz target for that long, one on each core. Without TIME it only compiles them.
. deploy/toolchain/common.sh

binaries=$PWD/bin/fuzz
module=$(go list -m)
targets=$(go list -f '{{range .TestGoFiles}}{{$.Dir}}/{{.}} {{end}}{{range .XTestGoFiles}}{{$.Dir}}/{{.}} {{end}}' ./... |
  xargs grep -o '^func Fuzz[A-Za-z0-9_]*' | sed -E "s|^$PWD/(.*)/[^/]*:func |\1 |")
raced=$(deploy/toolchain/packages.sh raced)

# "go test -fuzz" would compile every library again to count its branches. Only our own code guides the search here,
# so the libraries are those that the tests have compiled already.
for package in $(cut -d ' ' -f 1 <<<"$targets" | uniq); do
  flags=("-gcflags=$module/...=-dwarf=false -d=libfuzzer")
  if grep -qx "$module/$package" <<<"$raced"; then
    flags=(-race -gcflags=all=-dwarf=false "${flags[@]}")
  fi
  go test -c -vet=off -ldflags=-w "${flags[@]}" -o "$binaries/$package.test" "./$package"
done
[ $# -gt 0 ] || exit 0

# fuzz PACKAGE TARGET
fuzz() {
  local output input
  cd "$1"
  # Go's fuzzer now and then reports the end of its own time as a failure, which then has no input.
  if output=$("$binaries/$1.test" -test.run '^$' -test.fuzz "^$2\$" -test.fuzztime "$time" -test.fuzzminimizetime 20x \
    -test.parallel 1 -test.fuzzcachedir "$corpus/$1" 2>&1) ||
    { grep -qx ' *context deadline exceeded' <<<"$output" && ! grep -q 'Failing input' <<<"$output"; }; then
    printf 'ok   %s %s: %s inputs\n' "$1" "$2" "$(grep -o 'execs: [0-9]*' <<<"execs: 0 $output" | tail -n 1 | cut -d ' ' -f 2)"
    return
  fi
  printf 'FAIL %s %s\n%s\n' "$1" "$2" "$output"
  input=$(sed -n 's/.*Failing input written to //p' <<<"$output")
  [ -z "$input" ] || printf 'The input, %s:\n%s\n' "$1/$input" "$(cat "$input")"
  return 1
}

step "Fuzzing $(wc -l <<<"$targets" | tr -d ' ') targets for $1 each"
corpus=$(mktemp -d)
trap 'rm -r "$corpus"' EXIT
export -f fuzz
# The race detector would otherwise wait a second as each process ends.
export binaries corpus time=$1 GORACE=atexit_sleep_ms=0
xargs -L 1 -P "$(getconf _NPROCESSORS_ONLN)" bash -c 'fuzz "$@"' fuzz <<<"$targets"
