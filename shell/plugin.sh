#!/usr/bin/env bash
# The Claude Code plugin's one hook. It hands the payload to xmarks-hook, which it builds when there is none.
# It always ends with status 0, and never waits for the build.
set -u

[[ -z ${XMARKS_IN_HOOK:-} ]] || exit 0

# Where `xmarks setup` has registered the same hooks, they do the work.
settings=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json
! grep -qsE '"command" *: *"([^"\\]|\\.)*xmarks-hook' "$settings" || exit 0

root=${CLAUDE_PLUGIN_ROOT:?} data=${CLAUDE_PLUGIN_DATA:?}
own_hook=$data/bin/xmarks-hook
lock=$data/building

# An xmarks that the user installed comes first: two versions would take turns rebuilding the index.
installed=$(command -v xmarks-hook)
if [[ -n $installed && ! $installed -ef $own_hook ]]; then
  "$installed" claude
  exit 0
fi

# Only Claude Code's start hook is given this file. What it exports reaches the agent's shell and the user's `!`.
is_start() {
  [[ -n ${CLAUDE_ENV_FILE:-} ]]
}

# The manifest holds the version.
is_current() {
  [[ -x $own_hook ]] && cmp -s "$data/built.json" "$root/.claude-plugin/plugin.json"
}

build() {
  export XMARKS_TOOLCHAIN=${XMARKS_TOOLCHAIN:-$data/toolchain}
  sh "$root/shell/build.sh" "$data/build" && sh "$data/build/install.sh" "$data" &&
    cp "$root/.claude-plugin/plugin.json" "$data/built.json"
}

# The lock is a symlink to its holder's process id: that is made in one step, and shows when the holder has died.
take_lock() {
  local self holder tries
  self=$(exec sh -c 'echo $PPID')
  for ((tries = 0; tries < 900; tries++)); do
    ! ln -s "$self" "$lock" || return 0
    # The second link lets only one of the waiters clear up after a dead holder.
    if holder=$(readlink "$lock") && ! kill -0 "$holder" && ln -s dead "$lock.$holder"; then rm "$lock"; fi
    sleep 1
  done
  return 1
}

build_unless_done() {
  take_lock || return
  [[ -e $data/failed ]] || is_current || build >"$data/build.log" 2>&1 || : >"$data/failed"
  rm -rf "$data/build" "$lock"
}

tell_user() {
  local text=${1//\\/\\\\}
  printf '{"systemMessage":"%s"}\n' "${text//\"/\\\"}"
}

if [[ $OSTYPE == msys* || $OSTYPE == cygwin* ]]; then
  ! is_start || tell_user "On Windows, the xmarks plugin needs the programs on PATH; run install.ps1"
  exit 0
fi

if is_start; then
  # shellcheck disable=SC2016 # expanded by the agent's shell
  printf 'export PATH="$PATH":%q\n' "$data/bin" >>"$CLAUDE_ENV_FILE"
  [[ -x $own_hook || ! -e $data/failed ]] ||
    tell_user "xmarks could not be built, and is trying again. It needs Deno or npm; see $data/build.log"
  # Each session makes one attempt.
  rm -f "$data/failed"
fi

if [[ -x $own_hook ]]; then
  "$own_hook" claude
  # After an update, the earlier programs serve until the new ones are built.
  { is_start && ! is_current; } || exit 0
  payload=
else
  [[ ! -e $data/failed ]] || exit 0
  payload=$(cat)
fi

# The payload waits in memory, since it may hold secrets. Job control gives the waiter a process group of its own, so
# that it outlives the session.
mkdir -p "$data"
set -m
(
  trap '' HUP
  cd / || exit
  build_unless_done
  [[ -z $payload ]] || printf %s "$payload" | "$own_hook" claude
) </dev/null >/dev/null 2>&1 &
exit 0
