#!/usr/bin/env bash
# The Claude Code plugin's MCP server. Like plugin.sh, it prefers an xmarks that the user installed.
set -u

data=${1:?}
program=$(command -v xmarks) || program=$data/bin/xmarks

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
