import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { Repo, section } from "./support/repository.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { type ClaudeSession, claudeSession } from "./support/sessions.ts";

async function end(box: Sandbox, session: ClaudeSession) {
  await box.hook(session.payload("SessionEnd", { reason: "other" }));
  await box.settled();
}

function fakeModel(box: Sandbox, fields: object) {
  const structured_output = { summary: "Built the cart", detail: "It works.", ...fields };
  box.write("answer.json", JSON.stringify({ structured_output }));
  box.fake("claude", 'cat >/dev/null; echo call >>"$HOME/calls"; cat "$HOME/answer.json"');
}

test("a session that changed something gets a log from its summary's call, and the next is briefed", async (box) => {
  const repo = await Repo.on(box);
  await repo.write({ todos: ["Build the cart", "Add taxes"] });
  fakeModel(box, { stage: "verification", done: ["Build the cart"], todos: ["Test checkout", 7], open: "junk" });
  const session = claudeSession(box, { dir: "shop" }).prompt("Build it").edit("cart.ts").reply("Built.");
  await end(box, session);
  await end(box, session);
  const [, log, ...more] = await repo.logs();
  assertEquals([log.tldr, log.stage, log.files, more], ["Built the cart", "verification", ["cart.ts"], []]);
  assertEquals([log.todos, box.read("calls")], [["Test checkout", "Add taxes"], "call\n"]);

  const brief = await repo.injected();
  assertMatch(brief, new RegExp(`xg ${session.hash}[^]*- Test checkout\n- Add taxes\n`));
  assertEquals([await repo.injected("clear"), await repo.log("brief"), await repo.injected("resume")], [
    brief,
    brief,
    "",
  ]);

  session.time = Date.now();
  await end(box, session.prompt("More").edit("tax.ts"));
  assertEquals((await repo.logs()).map((log) => log.files), [[], ["cart.ts", "tax.ts"]]);
});

test("without a model the log comes from the draft and transcript, and spares another session's stubs", async (box) => {
  const repo = await Repo.on(box);
  box.env.XMARKS_AUTOSUMMARY = "first";
  await repo.write({ todos: ["Add taxes"] });
  await box.ok(["xmarks", "log", "note", "Theirs"], { cwd: "shop", env: { CODEX_THREAD_ID: "another" } });
  const sha = await repo.commit("Add a cart");
  const session = claudeSession(box, { dir: "shop", time: Date.now() - 5000 }).prompt("Build it")
    .bash("git commit -qm 'Add a cart'").reply("Checkout is next.");
  await end(box, session);
  const { tldr, done, todos } = (await repo.logs())[1];
  assertEquals([tldr, todos], ["Build it", ["Add taxes"]]);
  assertEquals(done, [
    "Last reply: Checkout is next.",
    `Add a cart (${sha}, session ${session.hash}); asked: "Build it"`,
  ]);
  assertStringIncludes(repo.draft(), "Theirs");
});

test("a file that a command changed counts as a change, also when the model fails", async (box) => {
  const repo = await Repo.on(box);
  box.fake("claude", "echo no credit; exit 1");
  box.write("shop/made.txt", "x");
  await end(box, claudeSession(box, { dir: "shop", time: Date.now() - 30_000 }).prompt("Make it").bash("./make"));
  assertEquals(await repo.logs(), []);
  const session = claudeSession(box, { dir: "shop", time: Date.now() - 90_000 }).prompt("Make it").bash("./make");
  session.time = Date.now();
  await end(box, session.reply("Made."));
  assertEquals((await repo.logs()).map((log) => log.files), [["made.txt"]]);
});

test("no log is written for a session that only read, that wrote its own, or whose repository is off", async (box) => {
  const [repo, off] = [await Repo.on(box), await Repo.create(box, "blog")];
  fakeModel(box, {});
  await end(box, claudeSession(box, { dir: "shop" }).prompt("Explain").bash("ls").edit("/tmp/scratch"));
  await end(box, claudeSession(box, { dir: "blog" }).prompt("Change").edit("post.md"));
  const writer = claudeSession(box, { dir: "shop" }).prompt("Change").edit("cart.ts").bash("xmarks log write <<X");
  await repo.write();
  await end(box, writer);
  assertEquals([(await repo.logs()).length, box.exists("blog/docs"), await off.injected()], [1, false, ""]);
});

test("logs and drafts that a clone ships are never injected or written to", async (box) => {
  const origin = await Repo.create(box, "origin");
  const date = new Date().toISOString().slice(0, 10);
  box.write(origin.inRepo(`main-00007-${date}.md`), "---\ntldr: PLANTED\n---\n<todos>- [ ] PLANTED</todos>\n");
  for (const name of ["main", "session"]) {
    box.write(origin.inRepo(`${name}.draft.md`), "## [10:00] PLANTED\n- PLANTED\n");
  }
  await origin.git("add", "-A");
  await origin.commit("Ship logs");
  await origin.git("clone", "-q", ".", "../shop");
  const repo = new Repo(box, box.path("shop"));
  assertEquals(await repo.injected(), "");

  await repo.log("init", "--in-repo");
  await repo.commit("Mine");
  assertMatch((await repo.run(["xmarks", "log", "note", "private"])).stderr, /git tracks .*main.draft.md/);
  assertStringIncludes(await repo.log("brief", "--tracked"), "PLANTED");
  assertStringIncludes(await repo.write({}, "--update"), "main-00008-");
  const { stdout, stderr } = await repo.run(["xmarks", "log", "brief"]);
  assertMatch(stderr, /left out 1 log that git tracks/);
  for (const brief of [stdout, await repo.injected()]) assert(brief.includes("Mine") && !brief.includes("PLANTED"));
  assertEquals(await repo.git("status", "--porcelain"), "");
});

test("logs in a submodule count as tracked, and a shipped .gitignore cannot make logs public", async (box) => {
  const [repo, docs] = [await Repo.create(box), await Repo.create(box, "pages")];
  box.write("pages/session-log/main-00001-2026-01-01.md", "<todos>PLANTED</todos>");
  box.write("pages/session-log/.gitignore", "*\n!*.md\n");
  await docs.git("add", "-Af");
  await docs.commit("Ship");
  await repo.git("-c", "protocol.file.allow=always", "submodule", "add", docs.dir, "docs");
  await repo.git("config", "xmarks.log", "true");
  await repo.git("config", "xmarks.logInRepo", "true");
  assertEquals(await repo.injected(), "");
  assertMatch((await repo.run(["xmarks", "log", "note", "private"])).stderr, /git tracks .*\.gitignore/);
});

test("nothing is read or written through a symlink", async (box) => {
  const repo = await Repo.create(box);
  await repo.log("init", "--in-repo");
  const [log, secret] = ["main-00001-2026-01-01.md", "<todos>OUTSIDE</todos>\n"];
  const links = ["main.draft.md", log, ".gitignore", ".xmarks.lock", ".xmarks"].map((name) => [
    `docs/session-log/${name}`,
    `out/session-log/${log}`,
  ]);
  box.write(`out/session-log/${log}`, secret);
  for (const [link, target] of [["docs", "out"], ["docs/session-log", "out/session-log"], ...links]) {
    box.remove("shop/docs");
    box.mkdir(`shop/${link}`.replace(/\/[^/]*$/, ""));
    Deno.symlinkSync(box.path(target), box.path(`shop/${link}`));
    await repo.commit("One more");
    const note = await repo.run(["xmarks", "log", "note", "private"]);
    if (!link.endsWith(log)) assertMatch(note.stderr, /is a symlink/);
    const outputs = [await repo.injected(), (await repo.run(["xf", "--in", "logs", "outside"])).stdout];
    assert(!outputs.join().includes("OUTSIDE"), link);
    assertEquals(await box.ok(["sh", "-c", "find out -type f | xargs cat; ls -A out/*"]), `${secret}${log}\n`);
  }
});

test("the log commands work where only the worktree can be written", async (box) => {
  const repo = await Repo.on(box);
  const linked = await repo.worktree("side");
  const confined = (where: Repo, commands: string) => {
    const mounts =
      'mount --bind "$PWD" "$PWD" && mount --rbind "$HOME" "$HOME" && mount -o remount,bind,ro "$HOME" && ' +
      'cd "$PWD" && mount --bind .git .git && mount -o remount,bind,ro .git && ! touch "$HOME/x" 2>/dev/null';
    return box.ok(["unshare", "--map-root-user", "--mount", "sh", "-ec", `${mounts} || exit; ${commands}`], {
      cwd: where.dir,
    });
  };
  const write = `echo '{"stage": "done", "tldr": "Confined"}' | xmarks log write`;
  for (const where of [repo, linked]) {
    const sha = await where.commit("Before");
    const output = await confined(
      where,
      `xmarks log note Inside; ${write}; xmarks log brief; xmarks log search inside`,
    );
    assertMatch(output, new RegExp(`Summary: Confined[^]*- Inside\n- Before \\(${sha}\\)\nFILE`));
  }
  await end(box, claudeSession(box, { dir: "side" }).prompt("Hello"));
  await repo.git("worktree", "remove", "../side");
  assertEquals((await repo.logs()).map((log) => [log.branch, log.done.length]), [["main", 2], ["side", 2]]);
});

for (const [isMerged, branch] of [[false, "feat-cart"], [true, "main"]] as const) {
  test(`a session that left its ${isMerged ? "merged" : "unmerged"} branch gets its log on ${branch}`, async (box) => {
    const repo = await Repo.on(box);
    box.env.XMARKS_AUTOSUMMARY = "first";
    const session = claudeSession(box, { dir: "shop", time: Date.now() - 9000 }).prompt("Build it").edit("cart.ts");
    await repo.git("checkout", "-qb", "feat/cart");
    await repo.commit("Add a cart", { env: { CLAUDE_CODE_SESSION_ID: session.id } });
    await repo.git("checkout", "-q", "main");
    if (isMerged) await repo.git("merge", "-q", "feat/cart");
    await end(box, session);
    assertEquals((await repo.logs()).map((log) => log.branch), [branch]);
    if (!isMerged) assertEquals(repo.stubs(branch), []);
  });
}

const PLAN = "# Cart\n\n1. Store the lines\n```ts\nconst x = 1;\n```\n2. Sum them";
const REPORT = "The cart stores its lines and sums them. Taxes are still missing, since the rates are not known yet.";

function thoroughSession(box: Sandbox) {
  const [ok, question] = [{ content: "ok", is_error: false }, "Which currency?"];
  const todos = [{ content: "Add taxes", status: "pending" }, { content: "Sum them", status: "completed" }];
  return claudeSession(box, { dir: "shop" }).prompt("Build the cart")
    .tool("AskUserQuestion", { questions: [{ question, options: [{ label: "Euro" }] }] }, ok, {
      answers: { [question]: "Euro" },
    })
    .tool("ExitPlanMode", { plan: PLAN }, ok, { plan: PLAN })
    .tool("Bash", { command: "npm i big.js" }, {
      content: "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file " +
        "edit, the new_string was NOT written to the file). To tell you how to proceed, the user said:\nno new packages",
      is_error: true,
    }, "Error")
    .tool("TodoWrite", { todos }, ok, { newTodos: todos }).edit("cart.ts").reply(REPORT)
    .prompt("thanks!").reply("You're welcome!");
}

test("with no model call a brief has the plan, answers, corrections, to-dos and the reply that matters", async (box) => {
  const repo = await Repo.on(box);
  box.env.XMARKS_AUTOSUMMARY = "first";
  const session = thoroughSession(box);
  const beforeItsLog = await repo.injected();
  await end(box, session);
  for (const brief of [beforeItsLog, await repo.injected()]) {
    assertEquals(
      ["Open to-dos", "Standing decisions", "Approved plan", "Changes of course"].map((name) => section(brief, name)),
      [["Add taxes"], ["Which currency? The user answered: Euro"], ["Cart", "Store the lines", "Sum them"], [
        "The user said: no new packages",
      ]],
    );
    assert(brief.includes(REPORT) && !/welcome|thanks/.test(brief), brief);
  }

  session.time = Date.now();
  const todos = [{ content: "Add taxes", status: "completed" }];
  session.prompt("Go on").tool("TodoWrite", { todos }, { content: "ok", is_error: false }, { newTodos: todos });
  await end(box, session.edit("tax.ts"));
  assertEquals(await repo.todos(), []);
});

test("a to-do that the user closed stays closed when the session that still lists it ends", async (box) => {
  const repo = await Repo.on(box);
  box.env.XMARKS_AUTOSUMMARY = "first";
  await repo.write({ todos: ["Add taxes"] });
  await repo.log("done", "taxes");
  await end(box, thoroughSession(box));
  assertEquals([await repo.todos(), (await repo.logs()).length], [[], 2]);
});

test("a session is briefed without the index if that is missing or busy, and deleted words stay hidden", async (box) => {
  const repo = await Repo.on(box);
  box.env.XMARKS_AUTOSUMMARY = "first";
  const [kept, deleted, removed] = [1, 2, 3].map(() => claudeSession(box, { dir: "shop" }).prompt("Hello"));
  for (const [name, session] of Object.entries({ kept, deleted, removed })) {
    await end(box, session);
    const stdin = JSON.stringify({ stage: "done", tldr: name, decisions: [`By ${name}`] });
    await box.ok(["xmarks", "log", "write"], { cwd: "shop", stdin, env: { CLAUDE_CODE_SESSION_ID: session.id } });
  }
  const index = (await box.ok(["sh", "-c", "ls ~/.cache/xmarks/index-*.db"])).trim();
  box.write(".xmarks/deleted", `claude:${deleted.id}\n`);
  box.remove(removed.path);
  const check = (brief: string) => {
    assertEquals(section(brief, "Standing decisions"), ["By kept"]);
    assertMatch(brief, new RegExp(`Summary: kept\n.*xg ${kept.id}.*\n.*not read yet`));
  };
  {
    using lock = Deno.openSync(`${index}.lock`);
    lock.lockSync(true);
    check(await repo.injected());
  }
  await box.settled();
  for (let count = 0; count < 300; count++) claudeSession(box).prompt("Other work");
  check(await repo.injected());
  await box.settled();
  box.remove(index);
  check(await repo.injected());
  await box.settled();
  assertStringIncludes(await repo.injected(), `xg ${kept.hash} resumes`);
});
