# Source this to run go commands by hand with the native libraries that make installed.
export MOBILESTORM_CACHE="${MOBILESTORM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mobilestorm}"
export MOBILESTORM_NATIVE="$MOBILESTORM_CACHE/native"
export PATH="$MOBILESTORM_NATIVE/bin:$MOBILESTORM_CACHE/go/bin:$MOBILESTORM_CACHE/node/bin:$MOBILESTORM_CACHE/bin:$PATH"
export PKG_CONFIG_PATH="$MOBILESTORM_NATIVE/lib/pkgconfig"
export CGO_LDFLAGS="-Wl,-rpath,$MOBILESTORM_NATIVE/lib -Wl,-rpath-link,$MOBILESTORM_NATIVE/lib -Wl,--as-needed"
# gocv's wrappers are thin: this compiles them sooner, and lets link.sh drop each one that is not used.
export CGO_CXXFLAGS="-O1 -ffunction-sections -fdata-sections"
if [ "$(uname)" = Darwin ]; then
  export CGO_LDFLAGS="-Wl,-rpath,$MOBILESTORM_NATIVE/lib -Wl,-dead_strip_dylibs"
fi
if [ -d "$MOBILESTORM_CACHE/go" ]; then
  # conda-forge's Go expects conda's compilers, and must not be pointed at an older Go's files.
  unset GOROOT
  export CGO_ENABLED=1 CC="${CC:-cc}" CXX="${CXX:-c++}" GOTOOLCHAIN=auto
fi
