import { assertEquals, assertMatch } from "@std/assert";
import { type Sandbox, test, toLines, waitFor } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

async function listed(box: Sandbox, flags: string[], cwd?: string) {
  return (await box.json(["xl", ...flags], { cwd })).map(({ title }) => title).sort();
}

async function repository(box: Sandbox) {
  const git = async (args: string[], time = Date.now()) => {
    const env = { GIT_AUTHOR_DATE: `${Math.floor(time / 1000)} +0000` };
    return (await box.ok(["git", ...args], { cwd: box.mkdir("project"), env })).trim();
  };
  const commit = async (subject: string, time?: number) => {
    await git(["commit", "-q", "--allow-empty", "-m", subject], time);
    return await git(["rev-parse", "HEAD"]);
  };
  await git(["init", "-q"]);
  await commit("start");
  return { git, commit };
}

test("--file finds who edited a file, under any of its names", async (box) => {
  const { git } = await repository(box);
  await git(["worktree", "add", "-q", "../twin"]);
  Deno.symlinkSync(box.path("project"), box.path("link"));
  claudeSession(box).prompt("claude").edit("src/a.ts");
  codexSession(box, { headless: true }).prompt("scripted").edit("src/a.ts");
  claudeSession(box, { dir: "twin" }).prompt("worktree").edit("src/a.ts");
  claudeSession(box).prompt("neighbour").edit("src/a.tsx").edit("src2/é%.ts".normalize("NFD")).bash("cat src/a.ts");
  claudeSession(box, { dir: "other" }).prompt("elsewhere").edit("src/a.ts");

  const all = ["claude", "scripted", "worktree"];
  assertEquals(await listed(box, ["--file", "src/a.ts"], "project"), all);
  assertEquals(await listed(box, ["--file", "link/src/a.ts"]), all);
  assertEquals(await listed(box, ["--file", "~/twin/src/"]), ["claude", "neighbour", "scripted", "worktree"]);
  assertEquals(await listed(box, ["--file", "project/src2/é%.ts"]), ["neighbour"]);
  assertEquals(await listed(box, ["--file", "project/src/a.ts", "--agent", "codex"]), ["scripted"]);
  assertEquals(await listed(box, ["--file", "project/src/a"]), []);
});

test("--file sees what a subagent has just edited", async (box) => {
  const parent = claudeSession(box).prompt("parent");
  const subagent = claudeSession(box, { id: parent.id });
  subagent.path = parent.path.replace(/\.jsonl$/, "/subagents/agent-a1.jsonl");
  subagent.reply("starting");
  assertEquals(await listed(box, ["--file", "project/b.ts"]), []);
  subagent.edit("b.ts");
  assertEquals(await listed(box, ["--file", "project/b.ts"]), ["parent"]);
});

test("--commit finds who made a commit, also a quiet or rebased one, and not who only tried", async (box) => {
  const { git, commit } = await repository(box);
  const loudId = await commit("loud");
  codexSession(box).prompt("loud").bash("git commit -m loud", { output: `[main ${loudId.slice(0, 7)}] loud` });
  claudeSession(box).prompt("reader").bash("git log", { output: `[main ${loudId.slice(0, 7)}] loud` });

  const quiet = claudeSession(box).prompt("quiet").bash('git commit -qm "say \\"hi\\""');
  const quietTime = quiet.time;
  quiet.reply("committed");
  claudeSession(box, { dir: "other", time: quietTime - 2000 }).prompt("other").bash(`git commit -qm 'say "hi"'`);
  await commit('say "hi"', quietTime);
  await commit('say "hi"', quietTime + 60_000);

  assertEquals(await listed(box, ["--commit", "HEAD~2"], "project"), ["loud"]);
  assertEquals(await listed(box, ["--commit", "HEAD~1"], "project"), ["quiet"]);
  assertEquals(await listed(box, ["--commit", "HEAD"], "project"), []);
  assertEquals(await listed(box, ["--commit", "HEAD~3..HEAD"], "project"), ["loud", "quiet"]);
  await git(["tag", "-am", "release", "v1", loudId]);
  assertEquals(await listed(box, ["--commit", "v1"], "project"), ["loud"]);
  assertEquals(await listed(box, ["--commit", loudId]), ["loud"]);

  for (
    const [revision, cwd, cause] of [["--output=x", "project", /no such commit/], ["HEAD", "", /not a git/]] as const
  ) {
    const { code, stderr } = await box.run(["xl", "--commit", revision], { cwd });
    assertEquals(code, 1);
    assertMatch(stderr, cause);
  }
});

test("--interrupted lists sessions that were cut off and are not open again", async (box) => {
  const env = { XMARKS_AUTOSUMMARY: "first" };
  const lived = async (title: string, events: string[], session = claudeSession(box)) => {
    session.prompt(title);
    await box.hook(session.payload("UserPromptSubmit", { prompt: title }), { env });
    for (const event of events) {
      const fields = event === "start" ? { source: "resume" } : { reason: event };
      await box.hook(session.payload(event === "start" ? "SessionStart" : "SessionEnd", fields), { env });
    }
    return session;
  };
  await lived("killed", []);
  await lived("hung up", ["other"]);
  await lived("left", ["prompt_input_exit"]);
  await lived("left later", ["other", "start", "prompt_input_exit"]);
  await lived("killed later", ["prompt_input_exit", "start"]);
  await lived("scripted", ["other"], claudeSession(box, { headless: true }));
  (await lived("open again", ["other", "start"])).open();
  assertEquals(await listed(box, ["--interrupted"]), ["hung up", "killed", "killed later"]);
});

test("Codex gives one reason for every end, so only a missing end counts", async (box) => {
  const [ended, cut] = ["ended", "cut"].map((title) => codexSession(box).prompt(title));
  const options = { agent: "codex", env: { XMARKS_AUTOSUMMARY: "first" } };
  for (const session of [ended, cut]) await box.hook(session.payload("UserPromptSubmit", { prompt: "x" }), options);
  await box.hook(ended.payload("SessionEnd", { reason: "other" }), options);
  assertEquals(await listed(box, ["--interrupted"]), ["cut"]);
});

test("where an agent leaves no sign of open sessions, its processes decide", async (box) => {
  const date = new Date(Date.now() - 3_600_000).toISOString();
  const cut = { session_id: crypto.randomUUID(), tool: "signless", reason: "in_progress", summary: "cut", date };
  box.write(".xmarks/sessions.jsonl", toLines([cut]));
  assertEquals(await listed(box, ["--interrupted"]), ["cut"]);

  box.fake("signless", `: >"$HOME/started"; read -r _`);
  const signless = new Deno.Command(`${box.root}/fakes/signless`, {
    args: ["--resume", cut.session_id],
    clearEnv: true,
    env: box.env,
    stdin: "piped",
  }).spawn();
  box.cleanups.push(() => signless.stdin.close().then(() => signless.status));
  await waitFor("signless to start", () => box.exists("started"));
  assertEquals(await listed(box, ["--interrupted"]), []);

  // A process that is older than the last message may hold the session without naming it.
  for (const [age, expected] of [["1-02:00:00", []], ["05:00", ["cut"]]] as const) {
    box.fake("ps", `echo ' ${age} node /usr/bin/signless'`);
    assertEquals(await listed(box, ["--interrupted"]), [...expected]);
  }
});
