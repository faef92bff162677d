#!/usr/bin/env bash
# Installs libdatachannel, GStreamer and Firefox, which only make interop needs.
. deploy/toolchain/common.sh

[ -d "$MOBILESTORM_CACHE/interop/node_modules/node-datachannel" ] ||
  npm install --prefix "$MOBILESTORM_CACHE/interop" --ignore-scripts --no-audit --no-fund node-datachannel@0.33.4

if have firefox-esr && have gst-inspect-1.0 && gst-inspect-1.0 --exists rtspclientsink && gst-inspect-1.0 --exists h264parse; then
  exit 0
fi
step "Installing GStreamer and Firefox for the tests"
apt_install firefox-esr gstreamer1.0-{tools,plugins-good,plugins-bad,rtsp} ||
  fail "the tests need firefox-esr, and GStreamer with its good, bad and RTSP server plugins: install them, and run make interop again"
