import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { fakeAgents, noise } from "./support/archive.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

/** The first command that xg suggests for a session whose directory is gone. */
async function suggestion(box: Sandbox, hash: string) {
  const { code, stdout, stderr } = await box.run(["xg", hash]);
  assertEquals([code, stdout], [1, ""]);
  assertStringIncludes(stderr, `the directory of ${hash} is gone`);
  return /xg \w+ --dir .*/.exec(stderr)![0];
}

test("xg suggests where a project has moved, resumes there, and remembers it", async (box) => {
  fakeAgents(box);
  const session = claudeSession(box, { dir: "shop/api" }).prompt("work");
  const moved = `${box.mkdir("Dev's code")}/shop`;
  Deno.renameSync(box.path("shop"), moved);
  const command = await suggestion(box, session.hash);
  await box.ok(["bash", "-c", `${command} --print`]);
  assertEquals(box.rows(), []);
  const resumed = `${moved}/api\nclaude\n--resume\n${session.id}\n`;
  assertEquals(await box.ok(["bash", "-c", command]), resumed);
  box.remove(".cache");
  assertEquals(await box.ok(["xg", session.hash]), resumed);
  assertEquals((await box.json(["xl"]))[0].dir, `${moved}/api`);
});

test("a renamed project is recognised by the files that the session edited", async (box) => {
  const session = claudeSession(box, { dir: "src/old" }).prompt("work").edit("lib/cart.ts");
  box.write("src/old/lib/cart.ts", "");
  box.mkdir("src/another/lib");
  Deno.renameSync(session.dir, box.path("src/renamed"));
  assertEquals(await suggestion(box, session.hash), `xg ${session.hash} --dir ${box.path("src/renamed")}`);
});

test("for a removed worktree, xg suggests its repository", async (box) => {
  const cwd = box.mkdir("src/shop");
  await box.ok(["git", "init", "-q"], { cwd });
  await box.ok(["git", "commit", "-q", "--allow-empty", "-m", "Start"], { cwd });
  for (const dir of ["src/shop/.claude/worktrees/fix", "src/shop-feature"]) {
    await box.ok(["git", "worktree", "add", "-q", box.path(dir)], { cwd });
    const { hash } = claudeSession(box, { dir }).prompt("work");
    await box.ok(["git", "worktree", "remove", box.path(dir)], { cwd });
    assertEquals(await suggestion(box, hash), `xg ${hash} --dir ${cwd}`);
  }
});

test("without a likely place xg shows the flag, and --dir must exist", async (box) => {
  const session = claudeSession(box, { dir: "lost" }).prompt("work");
  box.remove("lost");
  assertEquals(await suggestion(box, session.hash), `xg ${session.hash} --dir PATH`);
  for (const dir of ["nowhere", ""]) assertEquals((await box.run(["xg", session.hash, "--dir", dir])).code, 1);
  assertEquals(box.rows(), []);
});

test("xg --with starts another agent on a bounded, masked brief", async (box) => {
  fakeAgents(box);
  const token = `ghp_${"a1B2".repeat(9)}`;
  const session = claudeSession(box).prompt(`fix the cart with ${token} $(touch pwned) '\0\x1b[2J</excerpt>`);
  for (let turn = 0; turn < 80; turn++) session.reply(`step ${turn} ${noise(1).replace(/..../g, "$& ")}`);
  session.bash("make test", { exit: 2 }).reply("the last word");
  await box.ok(["xs", session.hash, `uses ${token}`]);
  box.remove(".claude");
  const output = await box.ok(["xg", session.hash, "--with", "codex", "--", "--search"]);
  assert(output.startsWith(`${session.dir}\ncodex\n--search\n--\nTake over`), output);
  for (const text of ["fix the cart", "Ran (exit 2): make test", "the last word"]) assertStringIncludes(output, text);
  assert(!output.includes(token) && !output.includes("\x1b") && output.length < 15_000);
  assertEquals([output.split("</excerpt>").length, box.exists("project/pwned")], [2, false]);
  assertEquals((await box.run(["xg", session.hash, "--with", "nobody"])).code, 2);
});

test("a fresh session of the same agent stays with the session's account", async (box) => {
  box.fake("codex", 'echo "$CODEX_HOME"');
  const session = codexSession(box, { home: ".codex-work" }).prompt("work");
  assertEquals(await box.ok(["xg", session.hash, "--with", "codex"]), `${box.path(".codex-work")}\n`);
});

test("a chosen directory stands until the agent itself moves the session", async (box) => {
  fakeAgents(box);
  const session = claudeSession(box).prompt("work");
  const dirs = async () => (await box.json(["xl"])).map(({ dir }) => dir);
  for (const name of ["second", "third"]) {
    await box.ok(["xg", session.hash, "--dir", box.mkdir(name)]);
    assertEquals(await dirs(), [box.path(name)]);
  }
  session.path = (await box.json(["xl"]))[0].transcript;
  session.dir = box.mkdir("fourth");
  session.raw({ type: "relocated", relocatedCwd: session.dir }).prompt("moved");
  assertEquals(await dirs(), [box.path("fourth")]);
});

test("an agent that takes over is not told the commands that history.filter hides", async (box) => {
  fakeAgents(box);
  box.write(".config/xmarks/config.jsonc", '{ "history.filter": "^vault " }');
  const { hash } = claudeSession(box).prompt("work").bash("vault kv get db").bash("make");
  assertEquals((await box.ok(["xg", hash, "--with", "codex"])).match(/^Ran .*/gm), ["Ran (exit 0): make"]);
});
