// What only Cline's interactive screen shows. It runs as it does by default, with the daemon that it starts itself.
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { killTree } from "../../lib/core/processes.ts";
import { commands, found, listed } from "../agents/support.ts";
import { otherMachine } from "../support/archive.ts";
import { parseLines, type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { shell, useCline } from "./agents/cline.ts";
import { succeed } from "./harness.ts";

const DAEMON = ".cline/data/locks/hub/production.json";
const SLOW = "touch started; until test -e release; do sleep 0.2; done";

async function reaches(box: Sandbox, state: string | undefined, pending: string | null = null) {
  let rows: Awaited<ReturnType<Sandbox["json"]>> = [];
  await waitFor(() => `${state} in ${JSON.stringify(rows)}`, async () => {
    rows = parseLines((await box.run(["xl", "--open", "--json"])).stdout);
    return rows.length <= 1 && rows[0]?.state === state && (rows[0]?.pending ?? null) === pending;
  });
  return rows[0];
}

async function screenOf(box: Sandbox, argv: string[], ready: string | RegExp, cwd?: string) {
  const terminal = await Terminal.open(box, argv, { cwd });
  const pid = Number((await terminal.tmux("display", "-p", "#{pane_pid}")).stdout);
  box.cleanups.push(() => killTree(pid));
  await terminal.shows(ready);
  return terminal;
}

test("Cline's screen: states, a refusal, a question, a fork, and a resume through its daemon", async (box) => {
  const dir = box.mkdir("shop");
  const model = useCline(box);
  box.cleanups.push(() => box.exists(DAEMON) && killTree(JSON.parse(box.read(DAEMON)).pid));
  box.write(".cline/data/settings/global-settings.json", '{"toolAutoApprove": false}');
  await succeed(box, ["xmarks", "setup", "--yes"]);
  Object.assign(model.script, {
    "run it": [shell(SLOW), { text: "It ran." }],
    "remove it": [shell("rm started"), { text: "Left it." }],
    "ask me": [{ tool: "ask_question", input: { question: "Which colour?", options: ["Red", "Blue"] } }],
    "in the fork": [{ text: "Forked well." }],
    "star it": [shell("xs from inside"), { text: "Starred." }],
  });
  const terminal = await screenOf(box, ["cline"], "Auto-approve all", dir);
  await terminal.enter("run it", 600);
  const { session_id: id, waiting_for } = await reaches(box, "waiting", SLOW);
  assertEquals(waiting_for, "permission prompt");
  await terminal.shows("[y] Approve");
  await terminal.press("y");
  await waitFor("the command to start", () => box.exists("shop/started"));
  await reaches(box, "busy");
  box.write("shop/release", "");
  await reaches(box, "idle");

  await terminal.enter("remove it", 600);
  await terminal.shows("[n] Deny");
  await terminal.press("n");
  await terminal.shows("Left it.");
  await reaches(box, "idle");
  await terminal.enter("ask me", 600);
  assertEquals((await reaches(box, "waiting", "Which colour?")).waiting_for, "input needed");
  await terminal.shows("Type a response");
  await terminal.press("Enter");
  await reaches(box, "idle");

  await terminal.enter("/fork", 600);
  await terminal.shows("Create a fork");
  await terminal.press("Enter");
  await terminal.shows("Forked into");
  await terminal.enter("in the fork", 600);
  await terminal.shows("Forked well.");
  const { session_id: fork } = await reaches(box, "idle");
  assertEquals(await listed(box, "session_id", "title", "prompts"), [[id, "run it", 4], [fork, "in the fork", 1]]);
  assertEquals(await commands(box, "xr", "session_id", "command", "exit_code"), [[id, SLOW, 0]]);
  await terminal.enter("/quit", 600);
  await reaches(box, undefined);

  // With telemetry off, the log names no session.
  box.write(".cline/data/settings/global-settings.json", '{"telemetryOptOut": true}');
  const moved = box.mkdir("moved");
  const again = await screenOf(box, ["xg", id, "--dir", moved], /Left it[^]*Ask anything/);
  await again.enter("star it", 600);
  await again.shows("Starred.");
  const row = await reaches(box, "idle");
  assertEquals([row.session_id, row.note, row.dir, row.prompts], [id, "from inside", moved, 5]);
  await again.enter("/quit", 600);
  await reaches(box, undefined);

  await succeed(box, ["cline", "history", "update", "--session-id", fork, "--title", "My own name"]);
  assertEquals((await listed(box, "title"))[0], ["My own name"]);
});

test("a plain one-shot run of Cline is hidden, and its masked export resumes and can be taken over", async (box) => {
  const secret = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const dir = box.mkdir("shop");
  box.write("shop/token", `${secret}\n`);
  const finish = { tool: "submit_and_exit", input: { summary: "The token is there.", verified: true } };
  useCline(box).script["look for it"] = [shell("cat token"), finish];
  await succeed(box, ["cline", "look for it"], dir);
  const [[id, headless]] = await listed(box, "session_id", "headless");
  assertEquals([headless, await found(box, "--headless", "--in", "replies", "token is there")], [true, [id]]);

  const other = otherMachine(box);
  const model = useCline(other);
  other.env.CLINE_SESSION_BACKEND_MODE = "local";
  await other.run(["xmarks", "import"], { stdin: (await box.run(["xmarks", "export", id])).bytes });
  const terminal = await screenOf(other, ["xg", id, "--dir", other.home], /look for it[^]*Ask anything/);
  await terminal.enter("and now", 600);
  const request = await waitFor("the resumed turn", () => model.requests.find((text) => text.includes("and now")));
  assertStringIncludes(request, "cat token");
  assert(!request.includes(secret));

  await screenOf(other, ["xg", id, "--with", "cline"], "Done.");
  assertStringIncludes(model.requests.at(-1)!, "look for it");
});
