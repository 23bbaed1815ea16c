import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { Repo } from "./support/repository.ts";
import { test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

const oldLog = (todo: string) => `---\ntldr: Earlier\n---\n<todos>\n- [ ] ${todo}\n</todos>\n`;

test("logs lie outside the worktree, and outlive git clean, a rename and a fresh clone", async (box) => {
  const origin = await Repo.create(box, "origin");
  const clone = () => origin.git("clone", "-q", ".", "../shop");
  await clone();
  const repo = new Repo(box, box.path("shop"));
  await repo.log("init");
  assertMatch(await repo.write({ todos: ["Call the bank"] }), /\/\.xmarks\/logs\/shop-\w+\/main-00001-/);
  assertEquals(await repo.git("status", "--porcelain", "--ignored"), "");

  Deno.renameSync(repo.dir, box.path("store"));
  assertStringIncludes(await new Repo(box, box.path("store")).log("brief"), "Call the bank");
  await clone();
  assertStringIncludes(await repo.log("brief"), "Call the bank");
  box.remove("shop");
  assertEquals(await (await Repo.on(box)).logs(), []);
});

test("untracked logs and drafts move over without loss, and tracked ones are read in place", async (box) => {
  const repo = await Repo.create(box);
  const linked = await repo.worktree("side");
  box.write(repo.inRepo("main-00001-2026-01-01.md"), oldLog("tracked"));
  await repo.git("add", "docs");
  await repo.commit("Share a log");
  box.write(repo.inRepo("main-00002-2026-01-02.md"), oldLog("from the main worktree"));
  box.write(linked.inRepo("main-00002-2026-01-02.md"), oldLog("from the linked one"));
  box.write(repo.inRepo("main.draft.md"), "- first note\n");
  box.write(linked.inRepo("main.draft.md"), "- second note\n");
  await repo.git("config", "xmarks.log", "true");

  const todos = (await linked.logs()).flatMap((log) => log.todos).sort();
  assertEquals(todos, ["from the linked one", "from the main worktree", "tracked"]);
  assertMatch(await repo.log("draft"), /first note[^]*second note/);
  assertEquals(await box.ok(["ls", "-A", repo.inRepo()]), "main-00001-2026-01-01.md\n");
  assert(!box.exists("side/docs"));
});

test("--in-repo keeps the earlier place, and moves the logs back there", async (box) => {
  const repo = await Repo.on(box);
  await repo.write();
  await repo.log("init", "--in-repo");
  await repo.log("init");
  assertEquals(repo.path(), repo.inRepo());
  assertStringIncludes(await repo.write(), repo.inRepo("main-00002-"));
  assertEquals((await repo.logs()).map(({ path }) => path.startsWith(repo.inRepo())), [true, true]);
  assertEquals(await repo.git("status", "--porcelain"), "");
});

test("a copy of a repository, and a new one in a moved one's place, have logs of their own", async (box) => {
  const repo = await Repo.on(box);
  await repo.write({ tldr: "Of the first" });
  await box.ok(["cp", "-r", "shop", "copy"]);
  await new Repo(box, box.path("copy")).write({ tldr: "Of the copy" });
  Deno.renameSync(repo.dir, box.path("moved"));
  await Repo.on(box);
  const summaries = async (name: string) => (await new Repo(box, box.path(name)).logs()).map(({ tldr }) => tldr);
  assertEquals(await Promise.all(["moved", "copy", "shop"].map(summaries)), [["Of the first"], ["Of the copy"], []]);
});

test("a log is found and erased after its session's worktree is gone", async (box) => {
  const repo = await Repo.create(box);
  await repo.log("init", "--in-repo");
  const { dir } = await repo.worktree("side");
  const session = claudeSession(box, { dir }).prompt("work");
  const stdin = JSON.stringify({ stage: "design", tldr: "About herons" });
  await box.ok(["xmarks", "log", "write"], { cwd: dir, stdin, env: { CLAUDE_CODE_SESSION_ID: session.id } });
  await repo.git("worktree", "remove", dir);
  assertStringIncludes(await box.ok(["xf", "--in", "logs", "herons"]), session.hash);
  await box.ok(["xd", "-y", session.hash]);
  assertEquals((await box.run(["grep", "-r", "herons", repo.dir])).stdout, "");
});

test("uninstall names the logs in a repository, and none of the user's files beside them", async (box) => {
  const repo = await Repo.create(box);
  box.write(repo.inRepo("README.md"), "ours");
  box.write(repo.inRepo("main-00001-2026-01-01.md"), oldLog("private"));
  const said = await box.ok(["xmarks", "uninstall", "--yes"], { cwd: repo.dir });
  assertMatch(said, /rm -r "\$HOME\/shop\/docs\/session-log\/main-00001-2026-01-01\.md"\n/);
});

test("xf finds logs wherever they are, and opens nothing in repositories that have none", async (box) => {
  const name = "main-00001-2026-12-01.md";
  const [moved, unnoted, inDocs, inSandbox, inWorktree, bare] = await Promise.all(
    ["moved", "unnoted", "docs", "sandbox", "worktree", "bare"].map((dir) => Repo.create(box, dir)),
  );
  for (const repo of [moved, unnoted]) {
    await repo.log("init");
    await repo.write({ todos: ["herons"] });
  }
  await box.ok(["mv", "moved", "renamed"]);
  box.remove(`${unnoted.dir}/.git/xmarks-logs`);
  box.write(inDocs.inRepo(name), oldLog("herons"));
  box.write(`${inSandbox.dir}/.xmarks-log/${name}`, oldLog("herons"));
  box.write(`${(await inWorktree.worktree("side")).dir}/.xmarks-log/${name}`, oldLog("herons"));
  for (const dir of ["renamed", "unnoted/gone", "docs/docs", "sandbox", "worktree", "bare"]) {
    claudeSession(box, { dir }).prompt("hello");
  }
  box.remove("unnoted/gone");
  // To open this repository's folders of logs, xf would have to read this as a file.
  box.remove(`${bare.dir}/.git/config`);
  box.mkdir(`${bare.dir}/.git/config`);

  const found = await box.json(["xf", "--in", "logs", "herons"]);
  assertEquals(
    found.map(({ dir }) => dir).sort(),
    ["docs", "renamed", "sandbox", "unnoted", "worktree"].map((dir) => box.path(dir)),
  );
});
