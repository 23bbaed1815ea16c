// What a release stored opens, whole, in every later one.
import { assertEquals, assertMatch } from "@std/assert";
import { FIXTURES, test } from "./support/sandbox.ts";

const ID = "77487968-332b-4c07-b4ef-f26d3b60551f";
const TRANSCRIPT = `projects/-home-dev-shop/${ID}.jsonl`;

test("the rows, jobs, deletions, audit log and kept copy of 1.0 open", async (box) => {
  box.copyFixture("stored-1.0/home", "");
  box.copyFixture("claude/projects/-home-dev-my-app-v2", ".claude/projects/other");
  const rows = await box.json(["xl", "-a"]);
  assertEquals(rows.map(({ hash, title, prompts, starred }) => [hash, title, prompts, starred]).sort(), [
    ["774879", "the checkout fix", 12, true],
    ["93b2d5", "Fix checkout tests", 3, false],
    ["dc9613", "Explain a trace", 6, false],
    ["eff9fe", "one quick command from a script", 1, false],
  ]);
  const logged = await box.json(["xr", "--session", "dc9613"]);
  assertEquals(logged.map((run) => [run.command, run.background]), [["echo migrating; sleep 7; echo migrated", true]]);

  box.fake("claude", "");
  await box.run(["xg", "774879", "--dir", box.home]);
  const [{ transcript }] = await box.json(["xl", "-s"]);
  assertEquals(box.read(transcript), Deno.readTextFileSync(`${FIXTURES}/claude/${TRANSCRIPT}`));
});

test("a bundle of 1.0 imports", async (box) => {
  await box.run(["xmarks", "import"], { stdin: Deno.readFileSync(`${FIXTURES}/stored-1.0/bundle`) });
  const hits = await box.json(["xf", "mind the indexes"]);
  assertEquals(hits.map(({ session_id, note }) => [session_id, note]), [[ID, "the checkout fix"]]);
});

test("a handoff log and draft of 1.0 open", async (box) => {
  await box.ok(["git", "init", "-q", "-b", "main", "shop"]);
  box.copyFixture("stored-1.0/session-log", "shop/docs/session-log");
  const brief = await box.ok(["xmarks", "log", "brief"], { cwd: "shop" });
  for (const text of ["Uploads retry", "Three attempts", "Document it", "Add backoff", "Cap at a minute"]) {
    assertMatch(brief, new RegExp(text));
  }
});
