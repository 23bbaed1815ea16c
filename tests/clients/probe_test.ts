import { test } from "../support/sandbox.ts";
import { useClaude, useCodex } from "./harness.ts";
import { upgradeOpencode, useCopilot, useGemini, useOpencode } from "./other_agents.ts";
const S = "/tmp/mcp-probe/srv.sh";
const merge = (box, f, o) => box.write(f, JSON.stringify({ ...box.exists(f) ? JSON.parse(box.read(f)) : {}, ...o }));
async function go(box, name, model, tool, argv) {
  box.env.XDG_CACHE_HOME = box.mkdir("cache");
  box.env.XMARKS_FOO = "1";
  model.script["recall"] = [{ tool, input: { query: "x" } }];
  const r = await box.run(["timeout", "70", ...argv], { cwd: box.mkdir("shop") });
  Deno.writeTextFileSync(`/tmp/mcp-probe/${name}.out`, r.code + r.stdout.slice(-500) + r.stderr.slice(-500));
  Deno.writeTextFileSync(`/tmp/mcp-probe/${name}.req`, model.requests.join("\n"));
}
const entry = (n) => ({ command: S, args: [n, "${HOME}", "$HOME", "{env:HOME}"] });
test("claude", async (box) => {
  const m = useClaude(box, box.mkdir("shop"));
  merge(box, ".claude.json", { mcpServers: { xmarks: entry("claude") } });
  await go(box, "claude", m, "mcp__xmarks__search", ["claude", "-p", "recall"]);
});
test("codex", async (box) => {
  const m = useCodex(box, box.mkdir("shop"));
  box.env.CODEX_HOME = box.path(".codex");
  box.append(
    ".codex/config.toml",
    `[mcp_servers.xmarks]\ncommand="${S}"\nargs=["codex","$HOME"]\nenv_vars=["XDG_CACHE_HOME","NOT_SET"]\n`,
  );
  await go(box, "codex", m, "mcp__xmarks__search", ["codex", "exec", "--skip-git-repo-check", "recall"]);
});
test("gemini", async (box) => {
  const m = useGemini(box);
  box.env.GEMINI_CLI_HOME = box.home;
  merge(box, ".gemini/settings.json", { mcpServers: { xmarks: entry("gemini") } });
  await go(box, "gemini", m, "mcp_xmarks_search", ["gemini", "-p", "recall"]);
});
test("copilot", async (box) => {
  const m = useCopilot(box);
  box.env.COPILOT_HOME = box.path(".copilot");
  merge(box, ".copilot/mcp-config.json", {
    mcpServers: { xmarks: { type: "local", ...entry("copilot"), tools: ["*"] } },
  });
  await go(box, "copilot", m, "xmarks-search", ["copilot", "-p", "recall"]);
});
for (const v of [1, 2]) {
  test("opencode" + v, async (box) => {
    const m = useOpencode(box);
    if (v == 2) upgradeOpencode(box);
    merge(box, ".config/opencode/opencode.json", {
      mcp: { xmarks: { type: "local", command: [S, ...entry("opencode" + v).args] } },
    });
    await go(box, "opencode" + v, m, "xmarks_search", ["opencode", "run", ...v == 2 ? ["--standalone"] : [], "recall"]);
  });
}
