#!/data/data/com.termux/files/usr/bin/bash
# Builds and installs the node in Termux on Android. docs/install.md has the steps before this one.
set -euo pipefail
cd "$(dirname "$0")/../.."

pkg install -y x11-repo # OpenCV is there.
pkg install -y golang clang make curl xz-utils pkg-config opencv libandroid-stub termux-api
# Android kills apps that take much memory, as several C++ compilers at once do.
GOFLAGS=-p=2 bash deploy/source/build.sh
install -m 700 bin/mobilestorm "$PREFIX/bin/mobilestorm"
install -m 700 deploy/termux/mobilestorm-node "$PREFIX/bin/mobilestorm-node"
echo "Installed. To join a cluster: mobilestorm-node 'JOIN_URL'"
