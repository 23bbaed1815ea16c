// What the reader gives that no command prints as it is.
import { assertEquals } from "@std/assert";
import { walkSync } from "@std/fs/walk";
import { loadAgent } from "../../lib/agents/registry.ts";
import type { SessionEvent } from "../../lib/agents/events.ts";
import { newReading } from "../../lib/agents/source.ts";
import { FIXTURES, test } from "../support/sandbox.ts";
import { claudeSession } from "../support/sessions.ts";

/** Reads the file after each call of `grow`, with only JSON kept in between, as the index does. */
async function read(path: string, growths: (() => void)[] = [() => {}]) {
  const events: SessionEvent[] = [];
  const reading = newReading({ path, kind: "file", session: "s" }, "/home", (event) => events.push(event));
  for (const grow of growths) {
    grow();
    await (await loadAgent("claude")).read(reading);
    Object.assign(reading, JSON.parse(JSON.stringify({ state: reading.state, facts: reading.facts })));
  }
  return { events, facts: reading.facts };
}

test("a Claude Code transcript read line by line gives the same as in one pass", async (box) => {
  for (const sample of walkSync(FIXTURES, { exts: [".jsonl"], match: [/fixtures.claude/] })) {
    const path = box.write(`copies/${sample.name}`, "");
    const lines = Deno.readTextFileSync(sample.path).split(/(?<=\n)/);
    assertEquals(await read(path, lines.map((line) => () => box.append(path, line))), await read(path), sample.name);
  }
});

test("a model call has the tokens of its last line, whether or not that is parsed", async (box) => {
  const session = claudeSession(box).prompt("go");
  const answer = (id: string, block: object, output_tokens: number, model = "opus") => {
    const usage = { input_tokens: 1, cache_creation_input_tokens: 2, cache_read_input_tokens: 3, output_tokens };
    session.raw(session.record({ message: { id, model, content: [block], usage }, type: "assistant" }));
  };
  answer("a", { type: "thinking", thinking: "hm" }, 4);
  answer("a", { type: "tool_use", id: "t", name: "Read", input: { usage: { input_tokens: 99 } } }, 40);
  answer("b", { type: "text", text: "Done." }, 50, "haiku");
  answer("c", { type: "text", text: "No response requested." }, 0, "<synthetic>");
  const calls = new Map(
    (await read(session.path)).events.filter((event) => event.kind === "call").map((call) => [call.key, call]),
  );
  assertEquals(
    [...calls.values()].map((call) => [call.model, call.input, call.cacheWrite, call.cacheRead, call.output]),
    [
      ["opus", 1, 2, 3, 40],
      ["haiku", 1, 2, 3, 50],
    ],
  );
});

test("the open to-dos and the approved plan are noted, and PowerShell is no POSIX shell", async (box) => {
  const ok = (content: string) => ({ content, is_error: false });
  const todos = [{ content: "done", status: "completed" }, { content: "open", status: "in_progress" }];
  const session = claudeSession(box).prompt("go").tool("TodoWrite", { todos }, ok("ok"), {});
  assertEquals((await read(session.path)).facts.todos, ["open"]);

  session.tool("TodoWrite", { todos: [] }, ok("ok"), {})
    .tool("TaskCreate", { subject: "first" }, ok("Task #1 created successfully: first"), {})
    .tool("TaskCreate", { subject: "second" }, ok("Task #2 created successfully: second"), {})
    .tool("TaskUpdate", { taskId: "1", status: "completed" }, ok("Updated"), {})
    .tool("ExitPlanMode", { plan: "good" }, ok("approved"), {})
    .tool("ExitPlanMode", { plan: "bad" }, { content: "The user doesn't want to proceed", is_error: true }, "")
    .tool("PowerShell", { command: "dir" }, ok(""), {}).bash("ls");
  const { events, facts } = await read(session.path);
  assertEquals(facts.todos, ["second"]);
  assertEquals(
    facts.approvedPlan,
    events.filter((event) => event.kind === "reply").find(({ text }) => text === "good")!.time,
  );
  assertEquals(events.filter((event) => event.kind === "command").map((run) => run.notPosix), [true, undefined]);
});
