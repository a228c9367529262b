#!/bin/sh
# Makes sure that homeplate and the accepted languages' tools run on this machine.
set -eu
bundle=$(cd "$(dirname "$0")" && pwd)
source_url=@GIT@
# Each is COMMAND=DEBIAN-PACKAGE.
tools=@TOOLS@

install_packages() {
  sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -q >&2
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@" >&2
}

for tool in $tools; do
  name=${tool%%=*} package=${tool#*=}
  if command -v "$name" >/dev/null; then
    continue
  elif [ -n "$package" ]; then
    install_packages "$package"
  else
    echo "warning: $name is missing. Install it in install.sh, or submissions that need it get no grade." >&2
  fi
done

# Archives and web uploads lose the permission to execute.
chmod +x "$bundle/bin/homeplate" 2>/dev/null || true
if ! "$bundle/bin/homeplate" --version >&2; then
  if [ -z "$source_url" ] || ! command -v cargo >/dev/null; then
    echo "error: bin/homeplate does not run here. Replace it with a build for this system," >&2
    echo "or install Rust and set source_url in install.sh to homeplate's git URL." >&2
    exit 3
  fi
  cargo install --locked --force --git "$source_url" --root "$bundle" --bin homeplate homeplate >&2
fi
