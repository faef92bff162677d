#!/usr/bin/env bash
# dist.sh VERSION writes an archive to dist/ that runs wherever it is unpacked.
. deploy/toolchain/common.sh

[ "$(uname)" = Linux ] || fail "an archive can be made only on Linux; use make install here"
name=mobilestorm-$1-linux-$(uname -m)
step "Packing dist/$name.tar.gz"
rm -rf "dist/$name"
deploy/release/bundle.sh "dist/$name"
mkdir -p "dist/$name/share/doc"
cp -r docs "dist/$name/share/doc/mobilestorm"
node deploy/release/notices.mjs "dist/$name"
tar -C dist -czf "dist/$name.tar.gz" "$name"
rm -rf "dist/$name"
