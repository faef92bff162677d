#!/usr/bin/env bash
# bundle.sh FOLDER puts the program into FOLDER/bin, and the libraries that it loads into FOLDER/lib/mobilestorm.
. deploy/toolchain/common.sh

mkdir -p "$1/bin"
# Copying over a program that runs would fail, and over its libraries would crash it.
rm -rf "$1/bin/mobilestorm" "$1/lib/mobilestorm"
cp bin/mobilestorm "$1/bin/"
if [ "$(uname)" != Linux ]; then
  step "The program still loads its libraries from $MOBILESTORM_CACHE, so keep that folder"
  exit
fi

from=$MOBILESTORM_NATIVE/lib to=$1/lib/mobilestorm

# add NAME copies one of our libraries with those that it needs. Some have several names, which share one copy.
add() {
  [ -e "$from/$1" ] && [ ! -e "$to/$1" ] || return 0
  local file
  file=$(realpath --relative-to "$from" "$from/$1")
  mkdir -p "$(dirname "$to/$file")"
  [ -e "$to/$file" ] || cp "$from/$file" "$to/$file"
  [ "$file" = "$1" ] || ln -sr "$to/$file" "$to/$1"
  add_needs "$from/$file"
}

add_needs() {
  local needed
  for needed in $(objdump -p "$1" | awk '$1 == "NEEDED" { print $2 }'); do add "$needed"; done
}

add_needs bin/mobilestorm
# These are opened by name: OpenVINO, its plugin and its readers of models, and TBB's allocator.
for library in "$from"/{libopenvino_c.so,openvino-*/libopenvino_*_cpu_plugin.so,libopenvino_{ir,onnx,tensorflow_lite}_frontend.so.*,libtbbmalloc.so.2}; do
  add "${library#"$from/"}"
done
