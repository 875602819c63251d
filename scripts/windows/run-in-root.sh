#!/usr/bin/env bash
# Usage: run-in-root.sh ROOT PROGRAM [ARGUMENT...]. Runs a program of the tree that setup-wine.sh unpacked.
# It sees this machine's /tmp and /dev, through mounts that exist only in its own namespace.
set -euo pipefail
# shellcheck disable=SC2016
exec unshare --mount bash -ec '
  for directory in proc dev tmp; do mount --rbind "/$directory" "$0/$directory"; done
  exec unshare --root="$0" --wd="$PWD" "$@"' "$@"
