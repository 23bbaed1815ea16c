import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { Repo, section } from "./support/repository.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

const decisions = async (repo: Repo) => section(await repo.log("brief"), "Standing decisions");

/** Main with a log, and a worktree whose branch has two commits and a log. */
async function withBranch(box: Sandbox) {
  const main = await Repo.on(box);
  await main.write({ tldr: "The shop runs", decisions: ["Prices are cents"], todos: ["Add taxes", "Write docs"] });
  const cart = await main.worktree("feat/cart");
  await cart.commit("Add a cart");
  await cart.commit("Sum the cart");
  await cart.write({ decisions: ["Carts expire"], todos: ["Test the cart"], done: ["Add taxes (from main)"] });
  return { main, cart };
}

test("a branch inherits from what it grew from, after its own items, and nothing from a sibling", async (box) => {
  const { main, cart } = await withBranch(box);
  const [{ git_branch, commit }] = (await main.logs()).slice(-1);
  assertEquals([git_branch, commit], ["feat/cart", await cart.git("rev-parse", "HEAD")]);
  assertEquals(await cart.todos(), ["Test the cart", "Write docs (from main)"]);
  assertEquals(await decisions(cart), ["Carts expire", "Prices are cents (from main)"]);
  assertEquals(await main.log("brief", "--branch", "feat/cart"), await cart.log("brief"));
  assertEquals(await main.todos(), ["Add taxes (done on feat/cart, not merged here)", "Write docs"]);

  const idea = await main.worktree("idea");
  assertMatch(await idea.injected(), /- Write docs \(from main\)\n[^]*- main \(.*\): The shop runs/);
  await idea.write({ decisions: ["Only an idea", "[x] Prices are cents"], todos: ["Think"] });
  assertEquals(await decisions(await main.worktree("other")), ["Prices are cents (from main)"]);
  await idea.git("switch", "-c", "idea-2");
  assertEquals(await decisions(idea), ["Only an idea (from idea)"]);
  assertMatch((await main.run(["xmarks", "log", "brief", "--branch", "nope"])).stderr, /no branch "nope"/);
});

const MERGES = {
  "a merge": "git merge --no-ff --no-edit feat/cart",
  "a rebase": "git -C ../feat/cart rebase -q main && git merge --ff-only feat/cart",
  "a rebase on a server": "git cherry-pick ..feat/cart",
  "a squash": "git merge --squash feat/cart && git commit -m 'Something else'",
};
for (const [name, script] of Object.entries(MERGES)) {
  test(`after ${name}, a deleted branch's items stand and what it finished stays closed`, async (box) => {
    const { main, cart } = await withBranch(box);
    await cart.commit("After the log");
    await main.commit("Meanwhile");
    await main.write({ todos: ["Fix the footer"] }, "--update");
    const { code, stderr } = await main.run(["sh", "-c", script]);
    assertEquals(code, 0, stderr);
    await main.git("worktree", "remove", cart.dir);
    await main.git("branch", "-D", "feat/cart");
    const todos = ["Write docs", "Fix the footer", "Test the cart (from feat/cart)"];
    assertEquals(await main.todos(), todos);
    assertEquals(await decisions(main), ["Prices are cents", "Carts expire (from feat/cart)"]);

    await main.write();
    await main.git("reflog", "expire", "--expire=now", "--all");
    await main.git("gc", "-q", "--prune=now");
    assertEquals(await main.todos(), todos);
    assertStringIncludes(await (await main.worktree("next")).log("todos"), "Test the cart (from feat/cart)");
  });
}

test("a squash is found where both sides changed one file, and a picked commit is no merge", async (box) => {
  const { main, cart } = await withBranch(box);
  await main.git("cherry-pick", "feat/cart");
  assertEquals(await decisions(main), ["Prices are cents"]);

  const change = (repo: Repo, script: string) =>
    box.ok(["sh", "-c", `${script} && git add -A && git commit -qm "$0"`, script], { cwd: repo.dir });
  await change(main, "seq 20 >list");
  const side = await main.worktree("side");
  await side.write({ todos: ["Check the list"] });
  await change(side, "sed -i 2s/^/x/ list");
  await change(main, "sed -i 19s/^/y/ list");
  assert(!(await main.log("todos")).includes("Check"));
  await main.git("merge", "--squash", "side");
  await main.git("commit", "-m", "Change the list");
  assertStringIncludes(await main.log("todos"), "Check the list (from side)");
  assert(!(await cart.log("todos")).includes("Check"));
});

test("a to-do that one branch finished does not come back from another", async (box) => {
  const main = await Repo.on(box);
  await main.write({ todos: ["Add taxes", "Write docs"] });
  const [one, two] = [await main.worktree("one"), await main.worktree("two")];
  for (const repo of [one, two]) await repo.commit(`Work in ${repo.dir}`);
  await one.log("done", "taxes");
  await two.write({ todos: ["Add taxes (from main)", "Write docs", "Mine"] });
  await main.commit("Write the docs");
  await main.write({ done: ["Write docs"] });
  assertEquals(await two.todos(), ["Mine"]);
  await main.git("merge", "--no-edit", "one");
  await main.git("worktree", "remove", one.dir);
  await main.git("branch", "-d", "one");
  assertEquals(await two.todos(), ["Mine"]);
  await main.git("merge", "--no-edit", "two");
  assertEquals(await main.todos(), ["Mine (from two)"]);

  await main.write();
  await main.write({ todos: ["Add taxes"] });
  assertEquals(await main.todos(), ["Add taxes", "Mine (from two)"]);
});

test("an update of a log takes nothing from the branches that had inherited it", async (box) => {
  const main = await Repo.on(box);
  await main.write({ decisions: ["Early"] });
  const side = await main.worktree("side");
  await main.commit("Later");
  await main.write({ decisions: ["Late"] }, "--update");
  assertEquals(await decisions(side), ["Early (from main)"]);
});

test("logs and drafts follow a rename, and a reused or look-alike name starts empty", async (box) => {
  const repo = await Repo.on(box);
  await repo.git("switch", "-c", "feature/chat");
  await repo.commit("Add a chat");
  await repo.write({ tldr: "Chat works", todos: ["Add emoji"] });
  await repo.log("note", "-d", "Use sockets");
  const isEmpty = async (...switching: string[]) => {
    await repo.git("switch", ...switching, "main");
    assertEquals(await repo.injected(), "", switching.join(" "));
  };
  await isEmpty("-c", "feature-chat");
  await repo.git("branch", "-m", "feature/chat", "talk");
  await isEmpty("-c", "feature/chat");

  await repo.git("switch", "talk");
  assertMatch(await repo.log("brief"), /Summary: Chat works\n[^]*- Add emoji\n[^]*- Use sockets\n/);
  assertStringIncludes(await repo.write(), "/talk-00002-");
  assertEquals((await repo.logs()).map((log) => [log.todos, log.done.length]), [[["Add emoji"], 1], [
    ["Add emoji"],
    0,
  ]]);
  await isEmpty("-C", "talk");
  await repo.write({ todos: ["Only planned"] });
  await repo.git("switch", "main");
  await repo.git("branch", "-D", "talk");
  await isEmpty("-c", "talk");
});

test("a branch that is checked out from its remote again has its logs back", async (box) => {
  const { main, cart } = await withBranch(box);
  await main.git("init", "-q", "--bare", "../remote");
  await main.git("remote", "add", "origin", box.path("remote"));
  await main.git("push", "-q", "origin", "feat/cart");
  await main.git("worktree", "remove", cart.dir);
  await main.git("branch", "-D", "feat/cart");
  await main.git("switch", "feat/cart");
  assertEquals(await main.todos(), ["Test the cart", "Write docs (from main)"]);
});

test("detached worktrees keep their logs apart", async (box) => {
  const main = await Repo.on(box);
  const [one, two] = ["one", "two"].map((name) => new Repo(box, box.path(name)));
  for (const { dir } of [one, two]) await main.git("worktree", "add", "-q", "--detach", dir);
  await one.commit("Spike");
  await one.write({ todos: ["Tidy the spike"] });
  assertEquals([await one.todos(), await two.todos()], [["Tidy the spike"], []]);
  await one.git("switch", "-c", "spike");
  assertEquals(await one.todos(), ["Tidy the spike (from detached)"]);
});

test("logs of 1.0 go by name, also through a rename", async (box) => {
  const repo = await Repo.on(box);
  box.copyFixture("stored-1.0/session-log", "shop/docs/session-log");
  assertEquals([await repo.todos(), await decisions(repo)], [["Document it"], ["Cap at a minute", "Three attempts"]]);
  box.write(repo.path("fix-login-00001-2026-01-01.md"), "---\ntldr: Old\n---\n<todos>- [ ] Old to-do</todos>\n");
  await repo.git("switch", "-c", "fix/login");
  await repo.git("branch", "-m", "login");
  assertEquals((await repo.todos())[0], "Old to-do");
});

test("deleting a session takes its words from the branches that repeated or closed them", async (box) => {
  const main = await Repo.on(box);
  const session = claudeSession(box, { dir: "shop" }).prompt("Hello");
  const stdin = JSON.stringify({ stage: "done", tldr: "x", todos: ["zebra one", "zebra two", "zebra three"] });
  await box.ok(["xmarks", "log", "write"], { cwd: "shop", stdin, env: { CLAUDE_CODE_SESSION_ID: session.id } });
  const side = await main.worktree("side");
  await side.log("done", "one");
  await side.write({ todos: ["zebra two", "Mine"] });
  await side.log("done", "three");
  await box.ok(["xd", "-y", session.hash]);
  assertEquals([await side.todos(), (await box.run(["grep", "-r", "zebra", ".xmarks"])).stdout], [["Mine"], ""]);
});
