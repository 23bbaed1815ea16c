import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { Repo } from "../support/repository.ts";
import { test, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { trustCodexHooks, useClaude, useCodex } from "./harness.ts";
import type { MockModel } from "./mock_model.ts";
import { useGemini } from "./other_agents.ts";

const TYPING_PAUSE = 600;
const SKILLS = ["xmarks-log", "xmarks-start", "xmarks-recall"];

const firstRequest = (model: MockModel, prompt: string) => model.requests.find((text) => text.includes(prompt))!;

test("what Claude Code leaves at its exit reaches its next session, and Codex", async (box) => {
  const repo = await Repo.on(box);
  const claude = useClaude(box, repo.dir, { summary: "Built the cart", todos: ["Add taxes to the cart"] });
  const codex = useCodex(box, repo.dir);
  claude.script["build the cart"] = [
    { tool: "Bash", input: { command: "echo x >cart.ts && git add -A && git commit -m 'Add a cart'" } },
    { text: "Committed." },
  ];
  await box.ok(["xmarks", "setup", "--yes"]);

  const terminal = await Terminal.open(box, ["claude"], { cwd: repo.dir });
  await terminal.shows("for shortcuts");
  await terminal.enter("build the cart", TYPING_PAUSE);
  await terminal.shows("Committed.");
  await waitFor("the enrichment", () => repo.draft().includes("- [prompt] build the cart\n- [files] cart.ts\n"));
  await terminal.enter("/exit", TYPING_PAUSE);
  await waitFor("the log", async () => (await repo.logs()).length > 0);
  await box.settled();
  assertEquals(claude.requests.filter((text) => text.includes("You label sessions")).length, 1);
  const brief = await repo.log("brief");
  assertMatch(brief, /Summary: Built the cart[^]*- Add taxes to the cart\n[^]*- Add a cart \(/);

  await repo.run(["claude", "-p", "second session"]);
  await trustCodexHooks(box, repo.dir);
  await repo.run(["codex", "exec", "third session"]);
  for (const request of [firstRequest(claude, "second session"), firstRequest(codex, "third session")]) {
    assertStringIncludes(request, JSON.stringify(brief.trim()).slice(1, -1));
    for (const skill of SKILLS) assertEquals(request.split(`- ${skill}: `).length, 2, `${skill} is offered once`);
  }
});

test("Codex writes and reads a log inside its sandbox", async (box) => {
  const repo = await Repo.on(box);
  const model = useCodex(box, repo.dir);
  box.write(".profile", `PATH=${box.env.PATH}\n`);
  const sha = await repo.commit("Add a cart");
  const cmd = `touch ~/written .git/written; xmarks log note --decision 'Keep it small'
xmarks log write <<'JSON'
{"stage": "done", "tldr": "From the sandbox", "todos": ["Add taxes"]}
JSON
xmarks log brief`;
  model.script["wrap up"] = [{ tool: "exec_command", input: { cmd, yield_time_ms: 30_000 } }];
  // The test's home lies in /tmp, which the sandbox would otherwise leave open.
  const confined = ["--sandbox", "workspace-write", "-c", "sandbox_workspace_write.exclude_slash_tmp=true"];
  await repo.run(["codex", "exec", ...confined, "wrap up"]);

  assertStringIncludes(model.requests.at(-1)!, "Summary: From the sandbox");
  assert(!box.exists("written") && !box.exists("shop/.git/written"));
  const [[log], [session]] = [await repo.logs(), await box.json(["xl", "-a"])];
  assertEquals([log.done, log.decisions], [[`Add a cart (${sha})`], ["Keep it small"]]);
  assertEquals(log.agent_sessions, [session.session_id]);
});

test("Gemini CLI is offered the skills and given the brief", async (box) => {
  const repo = await Repo.on(box);
  const model = useGemini(box);
  await repo.write({ todos: ["Add taxes to the cart"] });
  await box.ok(["xmarks", "setup", "--yes"]);
  await repo.run(["gemini", "--skip-trust", "-p", "first prompt"]);
  const requests = model.requests.join();
  for (const text of [...SKILLS, "Add taxes to the cart"]) assertStringIncludes(requests, text);
});
