#!/bin/sh
# Builds the three programs into a folder that shell/install.sh can install from.
#   build.sh FOLDER      relative to the repository
set -eu

CDPATH='' cd -- "$(dirname -- "$0")/.."
exec sh shell/toolchain.sh deno run --allow-all tools/build.ts "${1:?usage: build.sh FOLDER}"
