import { assertEquals, assertStringIncludes } from "@std/assert";
import { Repo } from "./support/repository.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

const here = async (box: Sandbox, cwd: string) =>
  (await box.json(["xl", "--here"], { cwd })).map(({ title }) => title).sort();

test("--here keeps the sessions of a removed worktree that no hook saw, and claims no others", async (box) => {
  const shop = await Repo.create(box);
  for (const [dir, branch] of [["shop-oauth", "oauth"], ["far/away", "tax"]]) {
    await shop.git("worktree", "add", box.path(dir), "-b", branch);
  }
  const commit = await new Repo(box, box.path("far/away")).commit("tax");
  claudeSession(box, { dir: "shop-oauth", branch: "oauth" }).prompt("by branch");
  claudeSession(box, { dir: "far/away", branch: "tax" }).prompt("by commit")
    .bash("git commit -m tax", { output: `[tax ${commit}] tax` });
  claudeSession(box, { dir: "blog" }).prompt("unrelated").bash("git commit", { output: "[main 1234abc] post" });
  claudeSession(box, { dir: "far/other", branch: "oauth" }).prompt("not beside");
  for (const dir of ["shop-oauth", "far/away"]) await shop.git("worktree", "remove", box.path(dir));
  for (const dir of ["blog", "far/other"]) box.remove(dir);
  assertEquals(await here(box, shop.dir), ["by branch", "by commit"]);
});

test("a renamed project is offered by xg, and a new one at its path does not get its sessions", async (box) => {
  const shop = await Repo.create(box);
  const session = claudeSession(box, { dir: "shop" }).prompt("old work");
  await box.hook(session.payload("SessionEnd", { reason: "other" }));
  await box.settled();
  const store = `${box.mkdir("deep/down")}/store`;
  Deno.renameSync(shop.dir, store);
  assertStringIncludes((await box.run(["xg", session.hash], { cwd: store })).stderr, `--dir ${store}`);
  await Repo.create(box);
  claudeSession(box, { dir: "shop" }).prompt("new work");
  assertEquals(await here(box, shop.dir), ["new work"]);
});

test("a log of 1.0 is not given to another branch whose name has the same dashes", async (box) => {
  const shop = await Repo.on(box);
  await shop.git("switch", "-c", "feature/chat");
  await shop.commit("Chat");
  const path = await shop.write({ todos: ["Send messages"] });
  box.write(path, box.read(path).replace(/^(?:branch_id|git_branch|own_commit):.*\n/gm, ""));
  assertEquals(await shop.todos(), ["Send messages"]);
  await shop.git("switch", "-c", "feature-chat", "main");
  assertEquals(await shop.todos(), []);
});
