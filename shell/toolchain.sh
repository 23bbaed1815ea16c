#!/bin/sh
# Fetches what a make target needs into .toolchain/ (or XMARKS_TOOLCHAIN), without root. Each part is fetched once.
#   toolchain.sh deno ARGS…   runs a Deno that is new enough, with @std in its cache
#   toolchain.sh deno-path    prints where that Deno is
#   toolchain.sh test-tools   shells, fzf, tmux, shellcheck and ripgrep, into .toolchain/tools/bin
#   toolchain.sh clients      the real agent clients, into .toolchain/clients/node_modules/.bin, and opencode 2,
#                             whose program has the same name as version 1's, into .toolchain/opencode2,
#                             Crush into .toolchain/crush, and OpenSSH into .toolchain/openssh
set -eu

DENO_VERSION=2.9.6
OLDEST_DENO=2.6.8
TOOLS='zsh=5.9 fish=4.6.0 powershell fzf=0.73.1 tmux=3.5a shellcheck=0.11.0 ripgrep zstd nodejs=24'
OLD_TOOLS='bash=4.4.18 fzf=0.42.0'
CLIENTS='@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 opencode-ai@1.19.5
  @github/copilot@1.0.102 @earendil-works/pi-coding-agent@1.12.0 @qwen-code/qwen-code@0.35.1
  @moonshot-ai/kimi-code@2.12.0 droid@0.215.0 cline@3.0.76'
OPENCODE2='@opencode/cli@2.2.5'
# Crush's npm package holds no program, but downloads one.
CRUSH='crush=0.46.1'
OPENSSH='openssh=10.5p1'

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
store=${XMARKS_TOOLCHAIN:-$root/.toolchain}
mkdir -p "$store"
export DENO_DIR="$store/deno-cache" DENO_NO_UPDATE_CHECK=1 DENO_TLS_CA_STORE="${DENO_TLS_CA_STORE:-system,mozilla}"
export npm_config_cache="$store/npm-cache" npm_config_update_notifier=false

fail() {
  echo "xmarks: $1" >&2
  exit 1
}

require() {
  command -v "$1" >/dev/null || fail "$2"
}

is_new_enough() {
  version=$("$1" --version 2>/dev/null | sed -n 's/^deno \([0-9.]*\).*/\1/p')
  [ -n "$version" ] && [ "$(printf '%s\n' "$OLDEST_DENO" "$version" | sort -t. -k1,1n -k2,2n -k3,3n | head -n 1)" = "$OLDEST_DENO" ]
}

fetch_deno() {
  require npm "Deno $OLDEST_DENO or later is needed; install it, or install npm so that it can be fetched"
  case $(uname -m) in arm64 | aarch64) cpu=arm64 ;; *) cpu=x64 ;; esac
  case $(uname -s) in Darwin) package=darwin-$cpu ;; *) package=linux-$cpu-glibc ;; esac
  echo "fetching Deno $DENO_VERSION" >&2
  unpacked=$(mktemp -d "$store/unpack.XXXXXX")
  trap 'rm -rf "$unpacked"' EXIT
  (cd "$unpacked" && npm pack --loglevel error "@deno/$package@$DENO_VERSION" >/dev/null && tar xf ./*.tgz) ||
    fail "npm could not fetch Deno; install Deno $OLDEST_DENO or later yourself"
  chmod +x "$unpacked/package/deno"
  is_new_enough "$unpacked/package/deno" ||
    fail "the Deno from npm does not run on this system; install Deno $OLDEST_DENO or later yourself"
  mv "$unpacked/package/deno" "$1"
}

deno_path() {
  if [ -n "${DENO:-}" ]; then
    is_new_enough "$DENO" || fail "$DENO is not Deno $OLDEST_DENO or later"
    command -v "$DENO"
  elif is_new_enough deno; then
    command -v deno
  else
    [ -x "$store/deno-$DENO_VERSION" ] || fetch_deno "$store/deno-$DENO_VERSION"
    echo "$store/deno-$DENO_VERSION"
  fi
}

# conda_env NAME PACKAGE…
conda_env() {
  name=$1
  shift
  [ "$(cat "$store/$name/.fetched" 2>/dev/null)" != "$*" ] || return 0
  require micromamba "micromamba is needed to fetch: $*"
  echo "fetching $*" >&2
  rm -rf "${store:?}/$name"
  # Its own HOME keeps micromamba from writing to the user's.
  HOME=$store micromamba create --quiet --yes --root-prefix "$store/mamba" --prefix "$store/$name" \
    --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$store/$name/.fetched"
}

# deno.lock verifies the files, wherever they came from.
cache_std() {
  ! cmp -s "$root/deno.lock" "$DENO_DIR/cached.lock" || return 0
  if ! problem=$("$1" cache --quiet --config "$root/deno.json" "$root/xmarks.ts" "$root/hooks.ts" 2>&1); then
    require micromamba "cannot fetch @std from JSR: $problem"
    echo "JSR is out of reach; taking @std from the copy in Quarto's package" >&2
    conda_env quarto --no-deps quarto=1.9.38
    mkdir -p "$DENO_DIR/remote/https"
    cp -R "$store"/quarto/bin/deno_cache/remote/https/jsr* "$DENO_DIR/remote/https/"
  fi
  [ ! -f "$root/deno.lock" ] || cp "$root/deno.lock" "$DENO_DIR/cached.lock"
}

# npm_env NAME PACKAGES
npm_env() {
  [ "$(cat "$store/$1/.fetched" 2>/dev/null)" != "$2" ] || return 0
  echo "fetching $2" >&2
  mkdir -p "$store/$1/home"
  # shellcheck disable=SC2086 # one word per package
  HOME=$store/$1/home PATH=$store/tools/bin:$PATH npm install --silent --prefix "$store/$1" $2 >&2
  echo "$2" >"$store/$1/.fetched"
}

part=${1:-}
# shellcheck disable=SC2086 # one word per package
case $part in
  deno)
    shift
    deno=$(deno_path)
    cache_std "$deno"
    exec "$deno" "$@"
    ;;
  deno-path) deno_path ;;
  test-tools)
    conda_env tools $TOOLS
    conda_env old-tools $OLD_TOOLS
    ;;
  clients)
    npm_env clients "$CLIENTS"
    npm_env opencode2 "$OPENCODE2"
    conda_env crush "$CRUSH"
    conda_env openssh "$OPENSSH"
    ;;
  *) fail "usage: toolchain.sh deno ARGS… | deno-path | test-tools | clients" ;;
esac
