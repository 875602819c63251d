#!/usr/bin/env bash
# Usage: setup-wine.sh DIRECTORY. Unpacks Debian 13's Wine 10 into DIRECTORY; Debian 12's Wine 8 cannot load Bun.
set -euo pipefail
root=$1/root
[[ -e $1/unpacked ]] && exit
if [[ $EUID != 0 ]]; then
  echo "Unpacking and running Wine needs root. Run this in a Debian container, or with sudo." >&2
  exit 1
fi

echo "Unpacking Wine (1 GB) into $1. This takes a minute or two, once." >&2
if ! command -v mmdebstrap >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends mmdebstrap debian-archive-keyring
fi
rm -rf --one-file-system "$root"
mkdir -p "$1"
# Without libc-bin's C.UTF-8 locale, Wine corrupts non-ASCII arguments.
mmdebstrap --quiet --variant=extract --include=wine64,libc-bin,dash trixie "$root"

# The packages' installation scripts, which `extract` skips, would create these.
for directory in bin lib lib64; do ln -s "usr/$directory" "$root/$directory"; done
mkdir -p "$root/proc"
echo 'root:x:0:0::/root:/bin/sh' >"$root/etc/passwd"
echo '127.0.0.1 localhost' >"$root/etc/hosts"
cp "$root/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$root/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/"
mkdir -p "$root/prefix/drive_c/windows/system32"
cp "$root/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$root/prefix/drive_c/windows/system32/"
touch "$1/unpacked"
