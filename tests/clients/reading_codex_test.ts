import { assertEquals } from "@std/assert";
import { delay } from "@std/async";
import { jobs, ran, shown } from "../support/codex_records.ts";
import { test, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { useCodex } from "./harness.ts";

test("real Codex: a question, its answer, a plan and a rewind are read from a plan-mode session", async (box) => {
  const dir = box.mkdir("shop");
  const options = [{ label: "Redis", description: "Fast" }, { label: "Memory", description: "Simple" }];
  const { script } = useCodex(box, dir);
  script["pick a store"] = [
    {
      tool: "request_user_input",
      input: { questions: [{ id: "a", header: "Store", question: "Which store?", options }] },
    },
    { text: "<proposed_plan>\n# Move invoices\n</proposed_plan>" },
  ];
  script["drop orders"] = [{ text: "Dropped." }];
  const terminal = await Terminal.open(box, ["codex", "--no-daemon"], { cwd: dir });
  await terminal.shows(/default · /);
  await terminal.enter("/plan pick a store", 500);
  await terminal.shows("tab to add notes");
  await terminal.press("Tab");
  await terminal.enter("use duckdb", 500);
  await terminal.shows("Implement this plan?");
  await terminal.press("Enter");
  await terminal.shows(/Done\.[^]*Worked for/);
  await terminal.enter("drop orders", 500);
  await terminal.shows(/Dropped\.[^]*Worked for/);
  for (const key of ["Escape", "Escape", "Enter"]) {
    await delay(500);
    await terminal.press(key);
  }
  await waitFor("the turn to go", async () => !(await terminal.screen()).includes("Dropped."));
  await terminal.shows("› drop orders");
  await terminal.enter(" later", 500);
  await terminal.shows(/Dropped\.[^]*Worked for/);

  const [{ session_id }] = await box.json(["xl"]);
  assertEquals((await shown(box, session_id)).map(({ form, kind, text, undone }) => [form ?? kind, text, !!undone]), [
    ["prompt", "pick a store", false],
    ["question", "Which store?\n- Redis: Fast\n- Memory: Simple", false],
    ["answer", "Redis\nuse duckdb", false],
    ["plan", "# Move invoices", false],
    ["prompt", "Implement the plan.", false],
    ["reply", "Done.", false],
    ["prompt", "drop orders", true],
    ["reply", "Dropped.", true],
    ["prompt", "drop orders later", false],
    ["reply", "Dropped.", false],
  ]);
});

test("real Codex: outputs, diffs, jobs and refusals are read from a run", async (box) => {
  const dir = box.mkdir("shop");
  useCodex(box, dir).script["run it"] = [
    { cmd: "echo broken; exit 3" },
    { cmd: "touch refused", sandbox_permissions: "require_escalated" },
    { cmd: "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a.txt\n+one\n*** End Patch\nEOF" },
    { cmd: "sleep 500", yield_time_ms: 250 },
  ].map((input) => ({ tool: "exec_command", input }));
  await box.run(["codex", "exec", "--skip-git-repo-check", "run it"], { cwd: dir });
  const [{ session_id }] = await box.json(["xl", "-a"]);
  const entries = await shown(box, session_id, "--output", "--diff");
  assertEquals(entries.slice(1, 3).map((entry) => [entry.text, entry.output ?? entry.diff]), [
    ["echo broken; exit 3", "broken"],
    [`${dir}/a.txt`, "@@ -0,0 +1,1 @@\n+one"],
  ]);
  assertEquals((await jobs(box)).map((job) => job.endsWith("sleep 500")), [true]);
  assertEquals((await ran(box)).length, 2);
});
