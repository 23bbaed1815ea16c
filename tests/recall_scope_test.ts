import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { exchange, request, toolCall, toolsOf } from "./support/mcp.ts";
import { Repo } from "./support/repository.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const OWNERS = ["personal", "employer", "codexian"];
const ownersIn = (answer: string) => OWNERS.filter((owner) => answer.includes(owner));

function threeAccounts(box: Sandbox, dir?: string) {
  const sessions = [
    claudeSession(box, { dir, id: "abcd1111-0000-4000-8000-000000000001" }),
    claudeSession(box, { dir, id: "abcd2222-0000-4000-8000-000000000002", home: ".claude-work" }),
    codexSession(box, { dir }),
  ];
  sessions.forEach((session, nth) =>
    session.prompt(`deploy for ${OWNERS[nth]}`).bash(`deploy ${OWNERS[nth]}`, { exit: 1, output: "Error: no quota" })
  );
  return sessions;
}

test("an agent gets its own account's sessions, and a count of the others", async (box) => {
  const [personal, work] = threeAccounts(box);
  const callers = [
    toolsOf(box, "claude"),
    toolsOf(box, "claude", { env: { CLAUDE_CONFIG_DIR: box.path(".claude-work/") } }),
    toolsOf(box, "codex"),
  ];
  for (const [nth, call] of callers.entries()) {
    const calls = [call("search", { query: "deploy" }), call("commands", {}), call("commands", { error: "no quota" })];
    for (const answer of await Promise.all(calls)) {
      assertEquals(ownersIn(answer), [OWNERS[nth]]);
      assertStringIncludes(answer, "Withheld: 2 matching");
    }
  }
  const [call] = callers;
  assertMatch(await call("read", { session: work.hash }), /^Withheld: 1 matching session[^\n]*$/);
  assertMatch(await call("commands", { session: work.id }), /^Withheld: 1 /);
  assertStringIncludes(await call("read", { session: "abcd" }), `## session ${personal.hash}`);
  for (const query of ["employre", work.hash, '"for employer"']) {
    assertEquals(ownersIn(await call("search", { query })), []);
  }

  box.write(".config/xmarks/config.jsonc", '{"recall.share": "all"}');
  assertEquals(ownersIn(await call("search", { query: "deploy" })), OWNERS);
  box.write(".config/xmarks/config.jsonc", '{"recall.share": "all", oops}');
  const { stdout } = await box.run(["xmarks", "recall", "search", "--agent", "claude", "deploy"]);
  assertEquals(ownersIn(stdout), ["personal"]);
});

test("handoff logs share a repository's sessions and logs, there only", async (box) => {
  const repo = await Repo.on(box);
  threeAccounts(box, repo.dir);
  await repo.write({ tldr: "the pelican plan" });
  await box.ok(["git", "init", "-q", `${repo.dir}/nested`]);
  for (const dir of [`${repo.dir}/nested`, `${repo.dir}-other`]) {
    claudeSession(box, { dir }).prompt("deploy a stranger");
  }
  const [inside, outside] = [toolsOf(box, "codex", { cwd: repo.dir }), toolsOf(box, "codex")];
  const shared = await inside("search", { query: "deploy" });
  assertEquals([ownersIn(shared), shared.includes("stranger"), /Withheld: 2/.test(shared)], [OWNERS, false, true]);
  assertStringIncludes(await inside("search", { query: "pelican" }), "| the pelican plan");
  assertEquals(ownersIn(await outside("search", { query: "deploy" })), ["codexian"]);
  assert(!(await outside("search", { query: "pelicn" })).includes("pelican"));

  await box.ok(["xmarks", "log", "init", "--remove"], { cwd: repo.dir });
  assertEquals(ownersIn(await inside("search", { query: "deploy" })), ["codexian"]);
  assert(!(await inside("search", { query: "pelican" })).includes("pelican plan"));
});

test("a fork does not name an origin that is out of scope", async (box) => {
  const origin = codexSession(box, { home: ".codex-work" }).prompt("employer");
  const fork = codexSession(box, {}, { forked_from_id: origin.id }).prompt("go on");
  const answer = await toolsOf(box, "codex")("read", { session: fork.hash });
  assertEquals([answer.includes(origin.hash), answer.includes("session that is withheld")], [false, true]);
});

test("in a shell, the surrounding agent decides, and doubt narrows the scope", async (box) => {
  const [personal, , codex] = threeAccounts(box);
  const seen = async (env: Record<string, string>, ...flags: string[]) =>
    ownersIn(await box.ok(["xmarks", "recall", "commands", ...flags], { env }));
  const inCodex = { CODEX_THREAD_ID: codex.id };
  assertEquals(await seen({}), OWNERS);
  assertEquals(await seen({}, "--agent", "codex"), ["codexian"]);
  assertEquals(await seen(inCodex), ["codexian"]);
  assertEquals(await seen(inCodex, "--agent", "claude"), []);
  assertEquals(await seen({ ...inCodex, CLAUDE_CODE_SESSION_ID: personal.id }), []);
  personal.open();
  assertEquals(await seen({}), ["personal"]);
  assertEquals(await seen(inCodex), []);
});

test("a copied registration or a hidden variable still gives the caller its own account", async (box) => {
  const [, , usual] = threeAccounts(box);
  const atWork = codexSession(box, { home: ".codex-work" }).prompt("ship").bash("ship employer");
  const seen = async (flags: string[], messages: object[], env = {}) =>
    ownersIn(JSON.stringify(await exchange(box, flags, messages, { env })));
  const work = ["--agent", "codex", "--home", box.path(".codex-work")];
  assertEquals(await seen(work, [toolCall("commands", {})]), ["employer"]);
  assertEquals(await seen(work, [toolCall("commands", {})], { CODEX_HOME: box.path(".codex") }), ["codexian"]);
  assertEquals(await seen(work, [toolCall("commands", {}, { threadId: usual.id })]), ["codexian"]);
  assertEquals(await seen(["--agent", "codex"], [toolCall("commands", {}, { threadId: atWork.id })]), ["employer"]);
  const inShell = await box.ok(["xmarks", "recall", "commands"], { env: { CODEX_THREAD_ID: atWork.id } });
  assertEquals(ownersIn(inShell), ["employer"]);
  const hello = request(0, "initialize", { clientInfo: { name: "codex-mcp-client" } });
  assertEquals(await seen(["--agent", "claude"], [hello, toolCall("commands", {})]), ["codexian"]);
});

test("the calling session's present turn is no hit, but its earlier ones are", async (box) => {
  const cleared = claudeSession(box).prompt("the heron from before");
  claudeSession(box).prompt("a heron came").reply("Yes.").prompt("find the heron").bash("xmarks recall search heron")
    .open();
  const call = toolsOf(box, "claude", { env: { CLAUDE_CODE_SESSION_ID: cleared.id } });
  for (const query of ["heron", '"heron"']) {
    const answer = await call("search", { query });
    assertEquals(answer.match(/^\|.*/gm)!.sort(), ["| a heron came", "| the heron from before"]);
    assertStringIncludes(answer, "this session");
  }
});
