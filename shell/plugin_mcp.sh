#!/usr/bin/env bash
# The Claude Code plugin's MCP server. Like plugin.sh, it prefers an xmarks that the user installed.
set -u

data=${1:?}

# Where setup has registered the hooks, the plugin builds nothing. Their command names the programs as a shell word.
beside_hooks() {
  local word hook=
  word=$(sed -nE 's/.*"\[ ! -x (.*xmarks-hook[^ ]*) \] \|\| exec .*/\1/p' "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json")
  word=${word%%$'\n'*}
  eval "hook=${word//\\\"/\"}"
  [[ -x ${hook%-hook} ]] && echo "${hook%-hook}"
}

program=$(command -v xmarks || beside_hooks 2>/dev/null) || program=$data/bin/xmarks

# In the first session, the plugin's hook is still building. Claude Code waits 30 seconds for a server.
for ((tries = 0; tries < 100; tries++)); do
  [[ $program == "$data/bin/xmarks" && ! -e $data/built.json && ! -e $data/failed ]] || break
  sleep 0.25
done

if [[ ! -x $program ]]; then
  echo "xmarks is not built yet; reconnect with /mcp, or see $data/build.log" >&2
  exit 1
fi
exec "$program" mcp --agent claude --plugin
