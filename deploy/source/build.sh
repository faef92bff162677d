#!/usr/bin/env bash
# Builds bin/mobilestorm for a node on Android or an Arm board, with a small FFmpeg of its own that has MediaCodec
# or V4L2. conda-forge's cannot be counted on for either, and a system's own may be any version, where go-astiav needs 8.
# Go and OpenCV are those that make installed, or else the system's. Arguments go to FFmpeg's configure.
cd "$(dirname "$0")/../.."
. deploy/toolchain/common.sh

version=8.1.2
sha256=464beb5e7bf0c311e68b45ae2f04e9cc2af88851abb4082231742a74d97b524c
codecs=h264,hevc,vp8,vp9,mjpeg,mpeg4
prefix=$MOBILESTORM_CACHE/ffmpeg-$version

[ -f assets/embed.go ] || fail "this copy has no models: run make setup, or build what deploy/source/pack.sh packs on the appliance"
for tool in go make pkg-config "${CC:-cc}" "${CXX:-c++}"; do have "$tool" || fail "$tool is needed: install it and run this again"; done
pkg-config --exists 'opencv4 >= 4.11' || fail "OpenCV 4.11 or a later 4.x is needed, with its development files"

# The node declares its codecs, so that it is sent no others.
link="-X main.version=$(cat VERSION 2>/dev/null || git describe --tags --always --dirty)"
link+=" -X github.com/mobilestorm/mobilestorm/app/internal/localnode.onlyCodecs=$codecs"
if [ "$(go env GOOS)" = android ]; then
  hardware=(--target-os=android --cc=clang --enable-jni --enable-mediacodec --enable-decoder={h264,hevc,vp8}_mediacodec)
  link+=" -checklinkname=0" # pion reaches into Go's net package to list Android's interfaces.
else
  hardware=(--enable-v4l2-m2m --enable-decoder={h264,hevc,vp8}_v4l2m2m)
  link+=" -extld '$PWD/deploy/toolchain/link.sh'"
fi

if [ ! -e "$prefix/built" ]; then
  step "Building FFmpeg $version (some minutes, once)"
  archive=$prefix.tar.xz
  has_sha256 "$archive" $sha256 || download "https://ffmpeg.org/releases/ffmpeg-$version.tar.xz" "$archive"
  has_sha256 "$archive" $sha256 || fail "$archive has the wrong SHA-256"
  mkdir -p "$prefix/source"
  tar -xf "$archive" -C "$prefix/source" --strip-components 1
  (
    cd "$prefix/source"
    sh configure --prefix="$prefix" --enable-pic --disable-{programs,doc,debug,network,autodetect,everything} \
      --enable-{decoder,parser}=$codecs --enable-parser=mpeg4video --enable-bsf={h264,hevc}_mp4toannexb \
      --enable-protocol=fd --enable-demuxer=mov,matroska,mpegts "${hardware[@]}" "$@" >/dev/null
    make -j2 install >/dev/null
  )
  rm -rf "$prefix/source" "$archive"
  touch "$prefix/built"
fi

step "Building bin/mobilestorm"
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$PKG_CONFIG_PATH
# Go's cache does not notice a change in what pkg-config says, but does notice this.
export CGO_LDFLAGS="-L$prefix/lib $CGO_LDFLAGS"
CGO_ENABLED=1 go build -ldflags "$link" -o bin/mobilestorm ./app/mobilestorm
