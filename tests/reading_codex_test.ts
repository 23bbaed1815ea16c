// What was said in Codex sessions, whose they are, and where they lie.
import { assert, assertEquals } from "@std/assert";
import { agent, event, exits, item, ran, rollout, shown, told, tool, turn, user } from "./support/codex_records.ts";
import { type Sandbox, test, toLines } from "./support/sandbox.ts";

async function said(box: Sandbox, id: string) {
  const entries = (await shown(box, id)).filter(({ kind }) => kind === "prompt" || kind === "reply");
  return entries.map(({ kind, form, text, undone }) => `${undone ? "undone " : ""}${form ?? kind}: ${text}`);
}

const titles = async (box: Sandbox, ...flags: string[]) => (await box.json(["xl", ...flags])).map((row) => row.title);

test("Codex: a plan-mode session has its question, answer, plan and everything typed during a turn", async (box) => {
  box.copyFixture("codex/home-hosted/sessions", ".codex/sessions");
  const typed = (await said(box, "e35b59")).filter((line) => !line.startsWith("reply"));
  assertEquals(typed.slice(0, 5), [
    "prompt: planit now",
    "question: Which store?\n- Redis: Fast\n- Memory: Simple",
    "answer: Memory\nuse duckdb",
    "plan: # Move invoices\n\nShard with Citus.",
    "prompt: Implement the plan.",
  ]);
  for (const text of ["steer left", "queued otter", "call it pelican", "reviewthis hard", "/review", "/init"]) {
    assertEquals(typed.filter((line) => line === `prompt: ${text}`).length, 1, text);
  }
  assertEquals((await box.run(["xf", "-a", "contributor guide"])).code, 1);
  assertEquals((await box.json(["xf", "--in", "replies", "Citus"])).map(({ hash }) => hash), ["e35b59"]);
});

test("Codex: a goal is a prompt once, unless the agent set it", async (box) => {
  const goal = (objective: string, tokensUsed = 0) => event("thread_goal_updated", { goal: { objective, tokensUsed } });
  const [create, created] = tool("create_goal", { objective: "the agent's own" }, "{}");
  const { id } = rollout(box, [
    goal("accept tabs"),
    agent(),
    goal("accept tabs", 9),
    create,
    goal("the agent's own"),
    created,
  ]);
  assertEquals(await said(box, id), ["prompt: /goal accept tabs", "reply: Done."]);
  assertEquals(await titles(box), ["accept tabs"]);
});

test("Codex: a review's request and result are given once, whichever records a release wrote", async (box) => {
  const began = event("entered_review_mode", { prompt: "check the locking" });
  const ended = event("exited_review_mode", { review_output: { overall_explanation: "One race.", findings: [] } });
  for (
    const records of [[began, ended], [
      began,
      user("check the locking"),
      user("check the locking"),
      ended,
      agent("One race."),
    ]]
  ) {
    assertEquals(await said(box, rollout(box, [...records, user("fix it")]).id), [
      "prompt: check the locking",
      "reply: One race.",
      "prompt: fix it",
    ]);
  }
});

test("Codex: questions that it does not wait for are answered in a message, and a secret answer is left out", async (box) => {
  const questions = [{ id: "pin", question: "Your PIN?", isSecret: true }];
  const { id } = rollout(box, [
    user("format it"),
    item("AgentMessage", { content: [{ text: "Tabs?" }], questions: [{ title: "Tabs?" }] }),
    user(
      '<send_user_message_question_reply>\n[{"question":"Tabs?","answer":"spaces"}]\n</send_user_message_question_reply>',
    ),
    ...tool("request_user_input", { questions }, JSON.stringify({ answers: { pin: { answers: ["4711"] } } })),
  ]);
  assertEquals(await said(box, id), ["prompt: format it", "question: Tabs?", "answer: spaces", "question: Your PIN?"]);
});

const WRAPPED = [
  "# Context from my IDE setup:\n\n## Active file: a.ts\n\n## My request for Codex:\ncentre it\n",
  "\n# Files mentioned by the user:\r\n\r\n## a.png: /a.png\r\n\r\n## My request:\r\ncentre it",
  '<in-app-browser-context source="ambient-ui-state">\nOne tab.\n</in-app-browser-context>\n\n## My request:\ncentre it',
  "## Code review guidelines:\nBe brief.\n## My request:\ncentre it",
  "<system_instruction>\nYou work in a host.\n</system_instruction>\n\ncentre it",
  'centre it\n<context ref="file:///a.css">\nbody {}\n</context>',
  "PLEASE IMPLEMENT THIS PLAN:\n# centre it\n\n1. Edit",
  "A previous agent produced the plan below to accomplish the user's task. Implement it.\n\n# Plan\n\n## centre it\n",
];

test("Codex: what an editor or app adds is in no title, in the reader and in the hook", async (box) => {
  for (const prompt of WRAPPED) {
    const { id, path, header } = rollout(box, [user('<hook_prompt hook_run_id="1">go on</hook_prompt>'), user(prompt)]);
    const payload = { session_id: id, transcript_path: path, cwd: header.cwd, hook_event_name: "UserPromptSubmit" };
    await box.hook({ ...payload, prompt: "<heartbeat>\nwake up\n</heartbeat>" }, { agent: "codex" });
    await box.hook({ ...payload, prompt }, { agent: "codex" });
  }
  const expected = WRAPPED.map(() => "centre it");
  assertEquals(await titles(box), expected);
  assertEquals(box.rows().map((row) => row.summary), expected);
  for (const added of ["a.png", "One tab", "in a host", "body {}", "go on"]) {
    assertEquals((await box.run(["xf", "-a", added])).code, 1);
  }
});

test("Codex: the user's own headings and markup stay", async (box) => {
  const typed = ["# Bug report\nIt fails.\n## My request:\nfix it", "<div>why is this red?</div>"];
  assertEquals(await said(box, rollout(box, typed.map(user)).id), typed.map((text) => `prompt: ${text}`));
});

test("Codex: review comments are the user's words, even without a request", async (box) => {
  const comment = (nth: number, text: string) =>
    `## User Comment ${nth}\nFile: a.ts\nLines: 3\nDiff hunk:\n\`\`\`diff\n+let x\n\`\`\`\nComment:\n${text}\n\n`;
  const { id } = rollout(box, [
    user(
      `\n# Diff comments:\n\n${comment(1, "rename this")}${
        comment(2, "and\nthis")
      }# In app browser:\n- open\n\n## My request:\n\n`,
    ),
    user(
      '# Response annotations:\n<response-annotations>\n[{"text":"quoted","annotation":"why?"}]\n</response-annotations>\n## My request:\nexplain',
    ),
  ]);
  assertEquals(await said(box, id), ["correction: rename this\n\nand\nthis", "prompt: explain", "correction: why?"]);
});

test("Codex: rolled-back turns stay searchable, are marked, and are not handed on", async (box) => {
  const back = (num_turns: number) => event("thread_rolled_back", { num_turns });
  const { id, path } = rollout(box, [
    user("add a cart"),
    user("drop orders"),
    back(1),
    user("drop users"),
    agent(),
    user("now"),
  ]);
  await box.ok(["xl"]);
  box.append(
    path,
    toLines([back(2), user("add an index")].map(([type, payload]) => ({ timestamp: new Date(), type, payload }))),
  );
  assertEquals(await said(box, id), [
    "prompt: add a cart",
    "undone prompt: drop orders",
    "undone prompt: drop users",
    "undone reply: Done.",
    "undone prompt: now",
    "prompt: add an index",
  ]);
  assertEquals((await box.json(["xf", "drop users"])).length, 1);
  const handed = await box.ok(["xg", "--print", id, "--with", "claude"]);
  assertEquals([handed.includes("add an index"), handed.includes("drop ")], [true, false]);
});

test("Codex: a person behind a host is listed, and scripts and observers are not", async (box) => {
  const sdk = { source: "exec", originator: "codex_sdk_ts" };
  const talk = (title: string, meta: object, ...more: string[]) =>
    rollout(box, [title, ...more].flatMap((text) => turn(user(text), agent())), meta);
  talk("an editor", { source: "vscode", originator: "zed" });
  talk("an editor over MCP", { source: "mcp", originator: "zed" }, "more");
  talk("a chat program", sdk, "more");
  rollout(box, [user("resumed by hand"), event("user_message", { message: "more", client_id: "1" })], {
    source: "exec",
  });
  talk("one SDK run", sdk);
  talk("one Python run", { source: "vscode", originator: "codex_python_sdk" });
  talk("exec resume", { source: "exec", originator: "codex_exec" }, "more");
  talk("an observer", { ...sdk, cwd: box.mkdir(".memory-tool/observer") }, "more");
  talk("upkeep", { source: { internal: "memory_consolidation" } }, "more");
  talk("a scheduled task", { source: "vscode", thread_source: "automation" });
  assertEquals((await titles(box)).sort(), ["a chat program", "an editor", "an editor over MCP", "resumed by hand"]);
  assertEquals((await titles(box, "-a")).length, 10);
});

test("Codex: conflict copies are the same session, which resumes from the real file", async (box) => {
  const { id, path } = rollout(box, [user("sync me"), agent()]);
  const more = toLines([{ timestamp: new Date(), type: "event_msg", payload: user("said on the laptop")[1] }]);
  for (
    const added of [
      " (conflicted copy 2027-01-02)",
      ".sync-conflict-20270102-120000-ABCDEFG",
      "-LAPTOP",
      " 2",
      "_conflict-1",
    ]
  ) {
    box.write(path.replace(".jsonl", `${added}.jsonl`), box.read(path) + more);
  }
  box.write(`${path}.timers.json`, "[]");
  assertEquals((await box.run(["xl"])).stderr, "");
  assertEquals((await box.json(["xl", "-a"])).map((row) => [row.session_id, row.prompts, row.transcript]), [[
    id,
    2,
    path,
  ]]);
});

test("Codex: a conflict copy of a rewind does not undo the file it copies", async (box) => {
  box.copyFixture("codex/home", ".codex");
  const before = await said(box, "e39594");
  assert(before.some((line) => line.startsWith("undone")));
  const folder = box.path(".codex/sessions/2027/01/02");
  const { name } = [...Deno.readDirSync(folder)].find(({ name }) => name.includes("_"))!;
  for (const added of [" (1)", "_conflict"]) {
    box.write(`${folder}/${name.replace(".jsonl", `${added}.jsonl`)}`, box.read(`${folder}/${name}`));
  }
  assertEquals(await said(box, "e39594"), before);
});

test("Codex: the first releases' sessions are read, in one document or in lines without an envelope", async (box) => {
  const [first, second] = [crypto.randomUUID(), crypto.randomUUID()];
  const items = (text: string) => [
    told(text)[1],
    { type: "local_shell_call", call_id: text, action: { command: ["ls", "my dir"], working_directory: "/src/shop" } },
    { type: "local_shell_call_output", call_id: text, output: '{"output":"none","metadata":{"exit_code":2}}' },
    { type: "message", role: "assistant", content: [{ type: "output_text", text: "Nothing there." }] },
  ];
  const session = { timestamp: "2025-04-17T10:00:00Z", id: first, instructions: "" };
  box.write(
    `.codex/sessions/rollout-2025-04-17-${first}.json`,
    JSON.stringify({ session, items: items("in April") }, null, 2),
  );
  const header = { id: second, timestamp: "2025-05-07T17:24:21Z" };
  box.write(`.codex/sessions/rollout-2025-05-07T17-24-21-${second}.jsonl`, toLines([header, ...items("in May")]));
  assertEquals((await box.json(["xl"])).map((row) => [row.session_id, row.title, row.dir]), [
    [first, "in April", "/src/shop"],
    [second, "in May", "/src/shop"],
  ]);
  assertEquals(await ran(box), ["2 ls 'my dir'", "2 ls 'my dir'"]);
  await box.ok(["xs", first]);
  await box.settled();
  box.remove(".codex/sessions");
  assertEquals(await said(box, first), ["prompt: in April", "reply: Nothing there."]);
});

test("Codex: a session belongs to the repository that it recorded, after its folder is gone", async (box) => {
  const clone = box.mkdir("clone");
  await box.ok(["git", "init", "-q"], { cwd: clone });
  await box.ok(["git", "remote", "add", "origin", "git@example.com:dev/shop.git"], { cwd: clone });
  const git = { repository_url: "https://example.com/dev/shop.git" };
  rollout(box, [user("move to PKCE"), ...tool("exec_command", { cmd: "ls" }, exits(0))], {
    cwd: box.path("gone"),
    git,
  });
  assertEquals((await box.json(["xf", "--here", "PKCE"], { cwd: clone })).length, 1);
});

test("Codex: an older subagent's copy of its parent's replies is not found again", async (box) => {
  const history = [user("audit it"), agent("The otter is first.")];
  const parent = rollout(box, history);
  const source = { subagent: { thread_spawn: { parent_thread_id: parent.id } } };
  const own = [user("count the files"), agent("The otter has two.")];
  rollout(box, [["session_meta", parent.header], ...history, ...own], { source }, parent.began + 9000);
  const [hit] = await box.json(["xf", "--in", "replies", "otter"]);
  assertEquals(hit.matches, 2);
});
