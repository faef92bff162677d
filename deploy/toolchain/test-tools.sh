#!/usr/bin/env bash
# Installs Chromium, ZooKeeper and ip where they are missing. Tests start their own; no service is set up.
. deploy/toolchain/common.sh

missing=()
have chromium || have chromium-browser || have google-chrome ||
  [ -d '/Applications/Google Chrome.app' ] || [ -d /Applications/Chromium.app ] || missing+=(chromium)
[ -f /usr/share/java/zookeeper.jar ] || { have brew && [ -d "$(brew --prefix)/opt/zookeeper" ]; } || missing+=(zookeeper)
[ "$(uname)" != Linux ] || have ip || [ -x /usr/sbin/ip ] || missing+=(iproute2)
[ ${#missing[@]} -gt 0 ] || exit 0

step "Installing ${missing[*]} for the tests"
if have apt-get && { [ "$(id -u)" = 0 ] || have sudo; }; then
  # Debian keeps the ZooKeeper service in another package, zookeeperd.
  apt_install "${missing[@]}"
elif [ "$(uname)" = Darwin ] && have brew; then
  brew install "${missing[@]/chromium/google-chrome}"
else
  fail "the tests need ${missing[*]}: install the packages of that name (docs/developing.md says where the tests look), and run make test again"
fi
