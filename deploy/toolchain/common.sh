# Shared by the scripts in this folder, which run from the repository's root.
set -euo pipefail
. deploy/toolchain/env.sh
mkdir -p "$MOBILESTORM_CACHE"

step() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }

# download URL FILE leaves no FILE unless all of it came.
download() {
  have curl || fail "curl is needed to fetch $1: install it and run make again"
  curl --fail --location --silent --show-error --connect-timeout 10 --max-time 300 --output "$2.part" "$1" &&
    mv "$2.part" "$2"
}

# npm_file PACKAGE FILE prints one file of an npm package.
npm_file() {
  local archive
  archive=$MOBILESTORM_CACHE/$(cd "$MOBILESTORM_CACHE" && npm pack --loglevel error "$1")
  tar -xzOf "$archive" "package/$2"
  rm "$archive"
}

# has_sha256 FILE SUM
has_sha256() {
  [ -f "$1" ] || return 1
  local sum
  if have sha256sum; then sum=$(sha256sum <"$1"); else sum=$(shasum -a 256 <"$1"); fi
  [ "${sum%% *}" = "$2" ]
}

# place FROM TO copies a file, and leaves an equal one alone so that nothing is rebuilt.
place() { cmp -s "$1" "$2" || { cat "$1" >"$2.part" && mv "$2.part" "$2"; }; }

get_micromamba() {
  local platform file=$MOBILESTORM_CACHE/bin/micromamba
  case $(uname -sm) in
    'Linux x86_64') platform=linux-64 ;;
    'Linux aarch64') platform=linux-aarch64 ;;
    'Darwin x86_64') platform=osx-64 ;;
    'Darwin arm64') platform=osx-arm64 ;;
    *) fail "$(uname -sm) is not supported: use 64-bit Linux, macOS, or WSL2 on Windows" ;;
  esac
  step "Fetching micromamba"
  mkdir -p "${file%/*}"
  download "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform" "$file" ||
    fail "could not fetch micromamba: put micromamba, mamba or conda on PATH and run make again"
  chmod +x "$file"
}

# conda_tool ARGUMENT... runs micromamba, mamba or conda, with its downloads kept in our cache.
conda_tool() {
  local tool
  tool=$(type -P micromamba || type -P mamba || type -P conda) || { get_micromamba && tool=micromamba; }
  CONDA_PKGS_DIRS=$MOBILESTORM_CACHE/packages "$tool" "$@" >&2
}

# conda_create FOLDER ARGUMENT... installs packages from conda-forge into a fresh folder of the cache.
conda_create() {
  local prefix=$MOBILESTORM_CACHE/$1
  shift
  rm -rf "$prefix"
  conda_tool create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
  hash -r
}

# apt_install PACKAGE... fails where there is no apt-get, or no way to be root.
apt_install() {
  local root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || root=(sudo "${root[@]}")
  have apt-get && have "${root[0]}" && "${root[@]}" apt-get update && "${root[@]}" apt-get install --yes --no-install-recommends "$@"
}
