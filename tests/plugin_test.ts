// The plugin's hook script. tests/clients/plugin_test.ts has it run by Claude Code itself.
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { walkSync } from "@std/fs/walk";
import { PLUGIN_FOLDERS, pluginFiles } from "../tools/plugin_files.ts";
import { copyCheckout, OFFLINE_BUILD } from "./support/checkout.ts";
import { request } from "./support/mcp.ts";
import { BIN, ROOT, type Sandbox, test, waitFor } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

Deno.test("the plugin's files are current; `make plugin` writes them", () => {
  const paths = PLUGIN_FOLDERS.flatMap((folder) => [...walkSync(`${ROOT}/${folder}`, { includeDirs: false })]);
  const files = paths.map(({ path }) => [path.slice(ROOT.length + 1), Deno.readTextFileSync(path)]);
  assertEquals(Object.fromEntries(files), pluginFiles());
});

function usePlugin(box: Sandbox) {
  const root = copyCheckout(box, "the plugin's root");
  const data = box.path('the "data"');
  const run = (payload: { hook_event_name: string }, env = {}) =>
    box.ok(["bash", `${root}/shell/plugin.sh`], {
      stdin: JSON.stringify(payload),
      env: {
        ...OFFLINE_BUILD,
        CLAUDE_PLUGIN_ROOT: root,
        CLAUDE_PLUGIN_DATA: data,
        CLAUDE_ENV_FILE: payload.hook_event_name === "SessionStart" ? box.path("env-file") : undefined,
        ...env,
      },
    });
  return { root, data, run };
}

const newSession = (box: Sandbox) => {
  const session = claudeSession(box).prompt("hello");
  return {
    start: session.payload("SessionStart", { source: "startup" }),
    prompt: session.payload("UserPromptSubmit", { prompt: "hello" }),
  };
};

test("an installed xmarks serves the plugin, which then builds nothing", async (box) => {
  const { data, run } = usePlugin(box);
  await run(newSession(box).prompt);
  assertEquals([box.rows().length, box.exists(data)], [1, false]);
});

test("the plugin stands down for registered hooks, but not for a mere mention", async (box) => {
  const { run } = usePlugin(box);
  const settings = (command: string) =>
    JSON.stringify({ hooks: { Stop: [{ hooks: [{ command }] }] }, permissions: { allow: ["Bash(xmarks-hook)"] } });
  box.write(".claude-work/settings.json", settings('"/a b/xmarks-hook" claude'));
  await run(newSession(box).prompt, { CLAUDE_CONFIG_DIR: box.path(".claude-work") });
  assertEquals(box.rows(), []);
  box.write(".claude/settings.json", settings("other"));
  await run(newSession(box).prompt);
  assertEquals(box.rows().length, 1);
});

test("the plugin's server finds the programs that setup registered, though they are not on PATH", async (box) => {
  Deno.symlinkSync(BIN, `${box.mkdir("my tools")}/bin`);
  const program = '"$HOME/my tools/bin/xmarks-hook"';
  const hooks = [{ command: `[ ! -x ${program} ] || exec ${program} claude` }];
  box.write(".claude/settings.json", JSON.stringify({ hooks: { Stop: [{ hooks }], SessionEnd: [{ hooks }] } }));
  const options = { stdin: JSON.stringify(request(1, "tools/list")), env: { PATH: "/usr/bin:/bin" } };
  const said = await box.ok(["bash", `${ROOT}/shell/plugin_mcp.sh`, box.path("data")], options);
  assertEquals(JSON.parse(said).result.tools.length, 3);
});

test("the plugin reports a failed build, builds once for many hooks, and again for a new version", async (box) => {
  box.env.PATH = box.env.PATH.replace(`:${BIN}`, "");
  const { root, data, run } = usePlugin(box);
  const build = `${root}/shell/build.sh`;
  box.write(build, box.read(build).replace("set -eu", 'set -eu; echo build >>"$HOME/builds"'));
  const builds = () => box.read("builds").split("\n").length - 1;
  const buildEnded = (file: string) =>
    waitFor(file, () => box.exists(`${data}/${file}`) && !box.exists(`${data}/building`));

  await run(newSession(box).start, { DENO: "false" });
  await buildEnded("failed");
  assertStringIncludes(box.read(`${data}/build.log`), "is not Deno");
  await run(newSession(box).prompt);
  assertEquals(builds(), 1);

  // As a builder that was killed leaves it.
  Deno.symlinkSync("99999999", `${data}/building`);
  assertStringIncludes(JSON.parse(await run(newSession(box).start)).systemMessage, `${data}/build.log`);
  await Promise.all([1, 2, 3].map(() => run(newSession(box).prompt)));
  await waitFor("three rows", () => box.rows().length === 3);
  await buildEnded("built.json");
  assertEquals(builds(), 2);
  assertStringIncludes(await box.ok(["bash", "-c", ". ./env-file; xl"]), "hello");

  box.append(`${root}/.claude-plugin/plugin.json`, " ");
  await run(newSession(box).start);
  await waitFor("the new build", () => box.read(`${data}/built.json`).endsWith(" "));
  await buildEnded("built.json");
  assertEquals(builds(), 3);
  assert(!box.exists(`${data}/failed`));
});
