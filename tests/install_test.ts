import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { copySync } from "@std/fs/copy";
import { VERSION } from "../lib/core/version.ts";
import { ROOT, type Sandbox, test, TOOLS, waitFor } from "./support/sandbox.ts";
import { IS_COMPILED } from "./support/checkout.ts";
import { startServer } from "./support/mcp.ts";
import { claudeSession } from "./support/sessions.ts";

const RELEASE = `${ROOT}/build/release`;
const SAYS_VERSION = `xmarks ${VERSION}\n`;

/** Takes the installation of `make test` off PATH, and puts that of PREFIX there. */
function usePrefix(box: Sandbox, prefix = ".local") {
  box.env.PATH = `${box.path(prefix)}/bin:${box.root}/fakes:${TOOLS}:/usr/bin:/bin`;
}

const install = (box: Sandbox, ...args: string[]) => box.run(["sh", `${RELEASE}/install.sh`, ...args]);
const names = (box: Sandbox, folder: string) =>
  Array.from(Deno.readDirSync(box.path(folder)), ({ name }) => name).sort();

test("a PREFIX may hold any character, and every shell finds the programs there", async (box) => {
  const prefix = box.path(`my "pre" fix's $(touch pwned) \`x\` é`);
  const session = claudeSession(box).prompt("hello");
  usePrefix(box, "elsewhere");
  assertStringIncludes((await install(box, prefix)).stdout, "is not on your PATH");
  box.fake("claude", "true");
  const env = { FILE: `${prefix}/bin/xmarks` };
  assertStringIncludes(await box.ok([`${prefix}/bin/xl`]), session.hash);
  for (const [shell, ending] of [["bash", "sh"], ["zsh", "sh"], ["fish", "fish"]]) {
    const script = `source "$FILE.${ending}"; xg ${session.hash}; pwd`;
    assertEquals(await box.ok([shell, "-c", script], { env }), `${session.dir}\n`);
  }
  assert(!box.exists("pwned"));
});

test("the programs ignore the project files around them, and start in a deleted directory", async (box) => {
  const session = claudeSession(box).prompt("hello");
  usePrefix(box);
  await install(box);
  for (const folder of [".", ".local", ".local/lib/xmarks", "project"]) {
    box.write(`${folder}/deno.json`, "{ broken");
    box.write(`${folder}/deno.lock`, "broken");
    box.write(`${folder}/package.json`, "{ broken");
    box.write(`${folder}/tsconfig.json`, "{ broken");
    box.write(`${folder}/.env`, "XMARKS_CONFIG_DIRS=/nowhere\n");
  }
  const before = names(box, "project");
  assertStringIncludes(await box.ok(["xl"], { cwd: "project" }), session.hash);
  assertEquals(names(box, "project"), before);

  const inDeleted = (command: string, stdin = "") =>
    box.run(["bash", "-c", `mkdir gone && cd gone && rmdir ../gone && ${command}`], { stdin });
  assertStringIncludes((await inDeleted("xl")).stdout, session.hash);
  assertStringIncludes((await inDeleted("xl --here")).stderr, "the current directory no longer exists");
  await inDeleted("xmarks-hook", JSON.stringify(session.payload("UserPromptSubmit", { prompt: "hello" })));
  assertEquals(box.rows().map((row) => row.session_id), [session.id]);
});

test("other programs with our short names are neither replaced nor shadowed", async (box) => {
  usePrefix(box);
  const theirs = {
    ".local/bin/xq": "#!/bin/sh\necho an xq that mentions xmarks\n",
    ".local/bin/xd": "#!/usr/bin/env python3\n# xmarks\n",
    ".local/bin/xj": "\x7fELF\0\0xmarks",
  };
  for (const [path, text] of Object.entries(theirs)) box.write(path, text, { mode: 0o755 });
  Deno.symlinkSync("/not/mounted/xf", box.path(".local/bin/xf"));
  await install(box);
  assert(box.exists(".local/bin/xr"));

  box.fake("xr", "echo another xr");
  const { code, stderr } = await install(box);
  assertEquals([code, stderr.match(/^x\w(?= is left to)/gm)?.sort()], [0, ["xd", "xf", "xj", "xq", "xr"]]);
  assertEquals(await box.ok(["xr"]), "another xr\n");
  assertEquals(await box.ok(["xmarks", "xr", "--version"]), SAYS_VERSION);

  assertEquals((await install(box, "--uninstall")).code, 0);
  assertEquals(names(box, ".local/bin"), ["xd", "xf", "xj", "xq"]);
  for (const [path, text] of Object.entries(theirs)) assertEquals(box.read(path), text);
});

test("another program called xmarks stops the installation, and is never run or removed", async (box) => {
  usePrefix(box);
  box.write(".local/bin/xmarks", "#!/bin/sh\ntouch ran\n", { mode: 0o755 });
  const { code, stderr } = await install(box);
  assertEquals(code, 1);
  assertMatch(stderr, /bin\/xmarks is another program/);
  await box.ok(["make", "-sC", ROOT, "uninstall"]);
  assertEquals([names(box, ".local"), names(box, ".local/bin"), box.exists(`${ROOT}/ran`)], [
    ["bin"],
    ["xmarks"],
    false,
  ]);
});

test("the earlier xmarks is replaced, and its registered hooks go on working", async (box) => {
  const session = claudeSession(box).prompt("hello");
  usePrefix(box);
  const earlier = '#!/usr/bin/env bash\nsource "$(dirname "$0")/xmarks.sh"\necho earlier\n';
  for (const name of ["xl", "xmarks.sh", "xmarks-userpromptsubmit", "xmarks-summarize-async"]) {
    box.write(`.local/bin/${name}`, earlier, { mode: 0o755 });
  }
  Deno.symlinkSync(box.write("old-checkout/xs", earlier, { mode: 0o755 }), box.path(".local/bin/xs"));
  assertEquals((await install(box)).stderr, "");
  assertEquals([await box.ok(["xl", "--version"]), await box.ok(["xs", "--version"])], [SAYS_VERSION, SAYS_VERSION]);
  assertEquals(box.read("old-checkout/xs"), earlier);
  const stdin = JSON.stringify(session.payload("UserPromptSubmit", { prompt: "hello" }));
  await box.ok(["xmarks-userpromptsubmit"], { stdin });
  assertEquals(box.rows()[0].reason, "in_progress");
  await install(box, "--uninstall");
  assertEquals(names(box, ".local/bin"), []);
});

test("an installation that is killed or runs out of space leaves working programs", async (box) => {
  usePrefix(box);
  await install(box);
  const installed = [names(box, ".local/bin"), names(box, ".local/lib/xmarks").filter((name) => name !== "cache")];
  const now = () => [names(box, ".local/bin"), names(box, ".local/lib/xmarks").filter((name) => name !== "cache")];

  box.fake("cat", "head -c 100; exit 1");
  assertEquals((await install(box)).code, 1);
  assertEquals([await box.ok(["xl", "--version"]), now()], [SAYS_VERSION, installed]);

  box.fake("cat", "head -c 100; kill -9 $PPID");
  assert((await install(box)).code !== 0);
  assertEquals(await box.ok(["xl", "--version"]), SAYS_VERSION);

  box.remove(`${box.root}/fakes/cat`);
  await install(box);
  assertEquals(now(), installed);
});

test("commands keep working while two installers run", async (box) => {
  usePrefix(box);
  await install(box);
  let codes: number[] | undefined;
  Promise.all([install(box), install(box)]).then((results) => codes = results.map(({ code }) => code));
  await waitFor("the installers", async () => (assertEquals(await box.ok(["xl", "--version"]), SAYS_VERSION), codes));
  assertEquals(codes, [0, 0]);
});

test("a program that starts just as it is replaced still runs", async (box) => {
  usePrefix(box);
  await install(box);
  const isCompiled = box.exists(".local/lib/xmarks/xmarks");
  // The open descriptor stands for a start that has begun. The installer calls mkdir again after replacing.
  const start = isCompiled ? "/proc/self/fd/3" : "xmarks";
  box.fake("mkdir", `/bin/mkdir "$@"; case $2 in */cache/xmarks) ${start} --version >"$HOME/said" ;; esac`);
  const old = isCompiled ? ".local/lib/xmarks/xmarks" : "/dev/null";
  await box.ok(["sh", "-c", `sh "$0" 3<${old}`, `${RELEASE}/install.sh`]);
  assertEquals(box.read("said"), SAYS_VERSION);
});

test("a running server outlasts an upgrade, and the scripts of older builds go", async (box) => {
  claudeSession(box, { dir: box.home }).prompt("the heron broker");
  usePrefix(box);
  await install(box);
  const server = startServer(box, box.home);
  await server.call("nothing", {}).catch(() => {});
  await box.ok(["cp", "-R", RELEASE, "release"]);
  const upgrade = async (name: string) => {
    if (!IS_COMPILED) await box.ok(["sh", "-c", `mv release/programs/scripts-* release/programs/${name}`]);
    await box.ok(["sh", "release/install.sh"]);
  };
  await upgrade("scripts-2");
  assertStringIncludes(await server.call("search", { query: "heron" }), "the heron broker");
  if (IS_COMPILED) return;
  await upgrade("scripts-3");
  assertEquals(names(box, ".local/lib/xmarks"), ["cache", "deno", "scripts-2", "scripts-3"]);
});

test("uninstalling undoes setup, and leaves data and what else lies in the library folder", async (box) => {
  const session = claudeSession(box).prompt("hello");
  usePrefix(box);
  box.write(".local/lib/xmarks/notes.txt", "mine");
  copySync(RELEASE, box.path("release"));
  await box.ok(["sh", "release/install.sh", "~/.local"]);
  box.remove("release");
  await box.ok(["xs", session.hash, "keep me"]);
  await box.ok(["xmarks", "setup", "--yes"]);
  await box.settled();
  assertStringIncludes(box.read(".claude/settings.json"), "xmarks-hook");

  await box.ok(["make", "-sC", ROOT, "uninstall"]);
  assertEquals([names(box, ".local/bin"), names(box, ".local/lib/xmarks")], [[], ["notes.txt"]]);
  assert(!box.exists(".claude/settings.json") || !box.read(".claude/settings.json").includes("xmarks"));
  assertEquals(box.rows()[0].note, "keep me");
});

test("the installer names what is wrong with its arguments", async (box) => {
  box.write("a-file", "");
  assertMatch((await install(box, "a-file")).stderr, /cannot write to .*a-file\/bin/);
  assertMatch((await install(box, "--help")).stderr, /^Usage/);
  assertMatch((await box.run(["sh", `${ROOT}/shell/install.sh`])).stderr, /run make install/);
  assertEquals(names(box, "."), ["a-file"]);
});

test("hook commands follow $HOME to another machine, and are silent where xmarks is absent", async (box) => {
  const session = claudeSession(box).prompt("hello");
  usePrefix(box);
  await install(box);
  await box.ok(["xmarks", "setup", "--yes", "--hooks-only"]);
  await box.settled();
  const { command } = JSON.parse(box.read(".claude/settings.json")).hooks.UserPromptSubmit[0].hooks[0];
  assert(!command.includes(box.root), command);
  const stdin = JSON.stringify(session.payload("UserPromptSubmit", { prompt: "hello" }));
  assertEquals(await box.ok(["sh", "-c", command], { stdin, env: { HOME: box.mkdir("other") } }), "");
  await box.ok(["sh", "-c", command], { stdin });
  assertEquals(box.rows().length, 1);
});

test("another program's NODE_OPTIONS reach the agent, and not xmarks", async (box) => {
  const { hash } = claudeSession(box).prompt("hello");
  const env = { NODE_OPTIONS: "--require dd-trace/init" };
  box.fake("claude", 'echo "$NODE_OPTIONS"');
  assertEquals(await box.ok(["xg", hash], { env }), `${env.NODE_OPTIONS}\n`);
});

test("other editors that run Claude Code's hooks make no session", async (box) => {
  const prompt = { session_id: "theirs", cwd: box.home, hook_event_name: "UserPromptSubmit", prompt: "hello" };
  await box.hook({ ...prompt, transcript_path: box.path(".config/Code/User/transcripts/theirs.jsonl") });
  assertEquals(box.rows(), []);
});
