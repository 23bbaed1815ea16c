import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { Repo } from "./support/repository.ts";
import { fixtureJson, test, waitFor } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const TOKEN = `ghp_${"Ab3".repeat(12)}`;

test("amends and rebases leave one stub per change, and a merge gets one", async (box) => {
  const repo = await Repo.on(box);
  const actual = async (count: number) =>
    (await repo.git("log", "--reverse", "--first-parent", `-${count}`, "--format=%h %s")).split("\n");
  await repo.git("switch", "-c", "topic");
  await repo.commit("Frist");
  await repo.git("commit", "--amend", "--reset-author", "-m", "First");
  assertEquals(repo.stubs("topic"), await actual(1));
  await repo.commit("Second");
  await repo.commit("Third");
  for (const subject of ["Upstream", "Upstream again"]) {
    await repo.git("switch", "main");
    await repo.commit(subject);
    await repo.git("rebase", "main", "topic");
    assertEquals(repo.stubs("topic"), await actual(3));
  }
  const env = { GIT_SEQUENCE_EDITOR: "sed -i -e 2s/pick/reword/ -e 3s/pick/fixup/", GIT_EDITOR: "sed -i 1s/$/!/" };
  await repo.run(["git", "rebase", "-i", "main"], { env });
  assertEquals(repo.stubs("topic"), await actual(2));
  assertMatch(repo.stubs("topic")[1], /Second!$/);
  assert(!box.exists(repo.path("detached.draft.md")));

  await repo.git("reset", "--hard", "HEAD~");
  await repo.commit("Instead");
  assertEquals(repo.stubs("topic"), await actual(2));
  await repo.git("switch", "main");
  await repo.git("merge", "--no-ff", "-m", "Merge topic", "topic");
  assertEquals(repo.stubs(), await actual(3));
});

test("missed commits are filled in once, but not those from before init or from another branch", async (box) => {
  const repo = await Repo.on(box);
  const missed = await repo.commit("Missed", { unseen: true });
  const seen = await repo.commit("Seen");
  assertEquals(repo.stubs(), [`${missed} Missed`, `${seen} Seen`]);
  await repo.write();
  const later = await repo.commit("Later", { unseen: true });
  await repo.write();
  assertEquals((await repo.logs()).map((log) => log.done), [[`Missed (${missed})`, `Seen (${seen})`], [
    `Later (${later})`,
  ]]);
  await repo.git("switch", "-c", "topic");
  const own = await repo.commit("Own");
  assertEquals([repo.stubs(), repo.stubs("topic")], [[], [`${own} Own`]]);
});

test("commits are recorded without a reflog too", async (box) => {
  const repo = await Repo.on(box);
  await repo.git("config", "core.logAllRefUpdates", "false");
  box.remove("shop/.git/logs");
  const shas = [await repo.commit("One"), await repo.commit("Two")];
  assertEquals(repo.stubs(), [`${shas[0]} One`, `${shas[1]} Two`]);
});

test("slashes, Hangul, a long name, a detached HEAD and linked worktrees each have their draft", async (box) => {
  const repo = await Repo.on(box);
  for (const [branch, file] of [["feat/a/b", "feat-a-b"], ["기능/채팅", "기능-채팅"], ["session", "session"]]) {
    await repo.git("switch", "-c", branch);
    const sha = await repo.commit(`On ${branch}`);
    assertEquals(repo.stubs(file), [`${sha} On ${branch}`]);
    assertStringIncludes(await repo.write({ tldr: `About ${branch}` }), `/${file}-00001-`);
    assertStringIncludes(await repo.log("brief"), `About ${branch}`);
  }
  await repo.git("switch", "-c", `${"한".repeat(70)}/${"글".repeat(70)}`);
  await repo.write({ tldr: "Long" });
  assertStringIncludes(await repo.log("brief"), "Summary: Long");
  await repo.git("switch", "--detach");
  const spike = await repo.commit("Spike");
  assertEquals(repo.stubs("detached"), [`${spike} Spike`]);

  const linked = await repo.worktree("side");
  const sha = await linked.commit("Aside");
  assertEquals(repo.stubs("side"), [`${sha} Aside`]);
  assertStringIncludes(await linked.write(), repo.path("side-00001-"));
  assert(!box.exists("side/docs"));
});

test("subjects and notes cannot break the draft, and their secrets are masked", async (box) => {
  const repo = await Repo.on(box);
  const sha = await repo.commit(`Fix <!-- sha:1234567 branch:x --> \x1b]0;title\x07 </done> ${TOKEN}`);
  await repo.log("note", "--decision", "--", `keep\n---\n## [10:00] Forged <!-- sha:abcdef1 -->\n${TOKEN}`);
  await repo.log("note", "007");
  const draft = repo.draft();
  assertEquals([repo.stubs().length, draft.split("<!--").length - 1, draft.match(/^---$/gm)!.length], [1, 3, 3]);
  assert(!draft.includes("\x1b") && !draft.includes(TOKEN));
  await repo.write();
  const [{ done, decisions }] = await repo.logs();
  assertEquals(done, [`Fix &lt;!-- sha:1234567 branch:x --> ]0;title &lt;/done> [redacted] (${sha})`, "007"]);
  assertEquals(decisions, ["keep --- ## [10:00] Forged &lt;!-- sha:abcdef1 --> [redacted]"]);
});

test("a commit in a session soon gains its hash, prompts and files", async (box) => {
  const repo = await Repo.on(box);
  const session = claudeSession(box, { dir: "shop" }).prompt("Earlier work").edit("old.ts").bash("git commit -m old");
  session.prompt(`Add a cart with ${TOKEN}`).edit("src/cart.ts").edit("/etc/hosts").prompt("commit it");
  await repo.commit("Add a cart", { env: { CLAUDE_CODE_SESSION_ID: session.id } });
  await waitFor("the enrichment", () => repo.draft().includes("[files]"));
  assertEquals(repo.draft().split("\n").slice(1, -2), [
    "- Add a cart",
    `- [session] ${session.hash}`,
    "- [prompt] Add a cart with [redacted]",
    "- [prompt] commit it",
    `- [files] src/cart.ts, f${Repo.authored}`,
  ]);
  await repo.git("commit", "--amend", "-m", "Add the cart");
  assertMatch(repo.draft(), /^## .* Add the cart .*\n.*\n- \[session\]/);
});

test("the transcript tells which session made a commit, and a person's commit stays bare", async (box) => {
  const repo = await Repo.on(box);
  const sha = await repo.commit("By the agent");
  await repo.commit("By hand");
  const session = codexSession(box, { dir: "shop", time: Date.now() - 5000 }).prompt("Make it so")
    .bash("git commit -F message", { output: `[main ${sha}] By the agent\n` });
  const [first, second] = (await repo.log("draft")).split("---\n");
  assertStringIncludes(first, `- [session] ${session.hash}\n- [prompt] Make it so\n`);
  assert(!second.includes("[session]"));
});

for (const sample of ["bohe-draft", "bohe-branch-drafts"]) {
  test(`every stub of ${sample} reaches its own branch's log`, async (box) => {
    const repo = await Repo.on(box);
    box.copyFixture(`legacy/${sample}/docs`, "shop/docs");
    const { stubs } = fixtureJson(`legacy/${sample}/expected.json`);
    for (const branch of new Set<string>(stubs.map((stub: { branch: string }) => stub.branch))) {
      await repo.git("checkout", ...branch === "detached" ? ["--detach"] : ["-B", branch.replace("-", "/")]);
      const own = stubs.filter((stub: { branch: string }) => stub.branch === branch);
      const draft = await repo.log("draft");
      await repo.write();
      const log = (await repo.logs()).find((log) => log.branch === branch);
      const done = [];
      for (const { time, subject, sha, bullets = [], decisions = [] } of own) {
        assertStringIncludes(draft, `## [${time}] ${subject} <!-- sha:${sha} branch:${branch} -->`);
        done.push(`${subject} (${sha})`, ...bullets);
        assertEquals(log.decisions, decisions);
      }
      assertEquals(log.done, done);
    }
    assertEquals(await box.ok(["sh", "-c", "cat .xmarks/logs/*/*.draft.md"]), "");
  });
}

test("a draft that was edited on Windows or torn loses nothing", async (box) => {
  const repo = await Repo.on(box);
  const edited =
    "\ufeffAsk about taxes\r\n\r\n## [09:10] Old\u00a0<!-- sha:37c6564 --> one\r* by hand\r\n## [09:11] Tor";
  box.write(repo.path("main.draft.md"), edited);
  const sha = await repo.commit("New");
  await repo.write();
  assertEquals((await repo.logs())[0].done, ["Ask about taxes", "Old one (37c6564)", "by hand", "Tor", `New (${sha})`]);
});
