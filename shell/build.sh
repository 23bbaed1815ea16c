#!/bin/sh
# Builds the three programs into a folder that shell/install.sh can install from.
#   build.sh FOLDER
set -eu

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
out=$1
cd "$root"
rm -rf "$out"
mkdir -p "$out/programs"

deno() {
  sh shell/toolchain.sh deno "$@"
}

# Compiling the bundle rather than the source saves loading a hundred modules at each start.
bundle() {
  deno bundle --quiet --minify --output "$out/programs/$2.mjs" "$1"
}
bundle xmarks.ts xmarks
bundle hooks.ts xmarks-hook
bundle summarize.ts xmarks-summarize

compile() {
  deno compile --quiet --no-config --no-check --allow-all --output "$out/programs/$1" "$out/programs/$1.mjs"
}
if compile xmarks 2>/dev/null; then
  compile xmarks-hook
  compile xmarks-summarize
  rm "$out"/programs/*.mjs
else
  echo "deno compile cannot get its runtime here; building bundles that run on a private copy of Deno" >&2
  rm -f "$out/programs/xmarks"
  runtime=$(deno eval 'console.log(Deno.execPath())')
  ln "$runtime" "$out/programs/deno" 2>/dev/null || cp "$runtime" "$out/programs/deno"
fi

deno eval 'import { COMMANDS } from "./lib/cli/table.ts";
  for (const { short } of COMMANDS) if (short) console.log(short)' >"$out/short-names"
cp shell/xmarks.sh shell/install.sh "$out/"
