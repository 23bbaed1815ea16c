// What only the reader's events and the index can show: model calls, keys, and reading a file as it grows.
import { assert, assertEquals } from "@std/assert";
import { expandGlobSync } from "@std/fs/expand-glob";
import { DatabaseSync } from "node:sqlite";
import { readRollout } from "../lib/agents/codex/rollout.ts";
import type { SessionEvent } from "../lib/agents/events.ts";
import { newReading } from "../lib/agents/source.ts";
import { agent, event, exits, item, type Record, rollout, tool, turn, user } from "./support/codex_records.ts";
import { FIXTURES, type Sandbox, test } from "./support/sandbox.ts";

function readingOf(path: string) {
  const events: SessionEvent[] = [];
  return { events, reading: newReading({ path, kind: "file" }, "", (event) => events.push(event)) };
}

/** For each model: its calls, and their input, output, cache-read and cache-write tokens. */
async function usage(box: Sandbox) {
  await box.run(["xf", "anything"]);
  const index = new DatabaseSync([...expandGlobSync(box.path(".cache/xmarks/index*.db"))][0].path);
  const sums = "text, count(*), sum(input), sum(output), sum(cache_read), sum(cache_write)";
  const rows = index.prepare(`SELECT ${sums} FROM calls WHERE NOT duplicate GROUP BY text`).all().map(Object.values);
  index.close();
  return rows;
}

/** The count after `calls` equal calls. */
function count(calls: number) {
  const tokens = (times: number) => ({
    input_tokens: 100 * times,
    cached_input_tokens: 60 * times,
    output_tokens: 7 * times,
  });
  return event("token_count", { info: { total_token_usage: tokens(calls), last_token_usage: tokens(1) } });
}

test("Codex: real forks and subagents count each model call once", async (box) => {
  box.copyFixture("codex/home-hosted/sessions", ".codex/sessions");
  // Over all models, the sums are those that ccusage 20.0.24 gives for these files.
  assertEquals(await usage(box), [
    ["gpt-5.4", 15, 13366, 2866, 4500, 0],
    ["gpt-5.5", 16, 12844, 2444, 4800, 800],
    ["gpt-6.3-astra", 11, 7216, 66, 3300, 550],
  ]);
});

for (const hasTurnIds of [true, false]) {
  test(`Codex: repeated and copied counts are no calls, ${hasTurnIds ? "with" : "without"} turn ids`, async (box) => {
    const inTurn = (...records: Record[]) => hasTurnIds ? turn(...records) : records;
    const model: Record = ["turn_context", { model: "gpt-5" }];
    const work = () => inTurn(model, user("go"), event("token_count", { info: null }), count(1), count(1), count(2));
    const history = work();
    const root = rollout(box, history);
    const forked: Record[] = [["session_meta", root.header], ...history, ...inTurn(user("on"), count(2), count(3))];
    const fork = rollout(box, forked, { forked_from_id: root.id }, root.began + 9000);
    rollout(box, [["session_meta", fork.header], ...forked], { forked_from_id: fork.id }, root.began + 18_000);
    rollout(box, history, { source: { subagent: { thread_spawn: { parent_thread_id: root.id } } } }, root.began + 9000);
    // Another session that happens to use as many tokens counts for itself.
    rollout(box, work());
    assertEquals(await usage(box), [["gpt-5", 5, 200, 35, 300, 0]]);
  });
}

test("Codex: a rollout that is read line by line gives what one pass gives, from a small state", async (box) => {
  for (const { path } of expandGlobSync(`${FIXTURES}/codex/**/rollout-*.jsonl`)) {
    const whole = readingOf(path);
    await readRollout(whole.reading);
    const { events, reading } = readingOf(box.write("growing.jsonl", ""));
    for (const line of Deno.readTextFileSync(path).split(/(?<=\n)/)) {
      box.append("growing.jsonl", line);
      await readRollout(reading);
      const stored = JSON.stringify({ state: reading.state, facts: reading.facts });
      assert(stored.length < 3000, stored);
      Object.assign(reading, JSON.parse(stored));
    }
    assertEquals(JSON.stringify(events), JSON.stringify(whole.events), path);
  }
});

test("Codex: records keep the keys that deletion lists hold, and to-dos and approvals end with their turn", async (box) => {
  const todos = (step: string) =>
    tool("update_plan", { plan: [{ step, status: "pending" }, { step: "x", status: "completed" }] }, "");
  const plan = event("item_completed", { item: { type: "Plan", text: "# Shard" } });
  const records = [
    user("\n# Files mentioned by the user:\n\n## a.png\n\n## My request:\nfix it"),
    user("<hook_prompt>go on</hook_prompt>"),
    plan,
    agent(),
    user("Implement the plan."),
    ...tool("exec_command", { cmd: "ls" }, exits(0), "c1"),
    ...todos("test it"),
  ];
  const { id, path, began } = rollout(box, records);
  const { events, reading } = readingOf(path);
  await readRollout(reading);
  assertEquals(events.flatMap((each) => "key" in each && !("form" in each && each.form) ? each.key : []), [
    `${id} 1 # Files mentioned by the user:\n\n## a.png`,
    `${id} 3 Done.`,
    `${id} 4 Implement the plan.`,
    `${id} c1`,
  ]);
  assertEquals([reading.facts.todos, reading.facts.approvedPlan], [["test it"], began + 3]);

  const undone = readingOf(rollout(box, [...records, event("thread_rolled_back", { num_turns: 1 })]).path).reading;
  await readRollout(undone);
  assertEquals([undone.facts.todos, undone.facts.approvedPlan], [undefined, undefined]);
});

test("Codex: the index gets a successful command's output only if it may tell of an error", async (box) => {
  const command = ["bash", "-lc", "make | tail"];
  const run = (aggregated_output: string) => item("CommandExecution", { command, aggregated_output, exit_code: 0 });
  const { events, reading } = readingOf(rollout(box, [run("all well\n"), run("ok\nerror: no otter\n")]).path);
  await readRollout(reading);
  assertEquals(events.map((each) => each.kind === "command" && each.printed), [undefined, "ok\nerror: no otter\n"]);
});
