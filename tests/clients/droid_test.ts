// Droid's screen needs an account. Its JSON-RPC mode needs none, and has the same dialogs.
// deno-lint-ignore-file no-explicit-any
import { assert, assertEquals } from "@std/assert";
import { commands, shown } from "../agents/support.ts";
import { otherMachine } from "../support/archive.ts";
import { parseLines, type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { execute, useDroid } from "./agents/droid.ts";
import { succeed } from "./harness.ts";

/** Starts Droid as an editor would. */
function host(box: Sandbox, cwd: string) {
  const child = new Deno.Command("/usr/bin/env", {
    args: ["droid", "exec", "--input-format", "stream-jsonrpc", "--output-format", "stream-jsonrpc"],
    ...{ cwd, clearEnv: true, env: box.env },
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
  }).spawn();
  const writer = child.stdin.getWriter();
  const unread: any[] = [];
  const reading = (async () => {
    let rest = "";
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split("\n");
      rest = lines.pop()!;
      unread.push(...lines.map((line) => JSON.parse(line)));
    }
  })();
  const end = () => Promise.all([writer.close().catch(() => {}), child.status, reading]);
  box.cleanups.push(end);
  const send = (fields: object) =>
    writer.write(
      new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", factoryApiVersion: "1.0.0", ...fields })}\n`),
    );
  const next = (what: string, matches: (message: any) => boolean) =>
    waitFor(what, () => {
      const at = unread.findIndex(matches);
      return at >= 0 && unread.splice(at, 1)[0];
    });
  return {
    end,
    async call(method: string, params: object = {}) {
      const id = crypto.randomUUID();
      await send({ type: "request", id, method: `droid.${method}`, params });
      const { result, error } = await next(`the result of ${method}`, (message) => message.id === id);
      assertEquals(error, undefined);
      return result;
    },
    /** Waits for a dialog, and gives the function that answers it. */
    async dialog() {
      const { id } = await next("a dialog", ({ type }) => type === "request");
      return (result: object) => send({ type: "response", id, result });
    },
    turnEnd: () => next("the turn to end", ({ params }) => params?.notification?.type === "agent_turn_completed"),
  };
}

test("Droid: its state, dialogs and jobs are followed, and the user's own hooks still run", async (box) => {
  const [model, dir] = [useDroid(box), box.mkdir("shop")];
  box.write(".config/xmarks/config.jsonc", '{"summary.mode": "first"}');
  box.write(
    ".factory/hooks.json",
    JSON.stringify({ Notification: [{ hooks: [{ type: "command", command: "touch rang" }] }] }),
  );
  await succeed(box, ["xmarks", "setup", "--yes"]);
  const slow = "touch begun; until [ -e go ]; do sleep 0.1; done";
  model.script["tidy the shop"] = [
    execute(slow, { riskLevel: "high" }),
    { tool: "AskUser", input: { questionnaire: "1. [question] Which port?\n[topic] Port\n[option] 80\n[option] 81" } },
    execute("rm -r stock", { riskLevel: "high" }),
  ];
  model.script["serve it"] = [execute("sleep 60", { fireAndForget: true })];
  const reaches = (state: string, waitingFor: string | null = null) =>
    waitFor(`the state ${state}`, async () => {
      const [row] = parseLines((await box.run(["xl", "--open", "--json"])).stdout);
      return row?.state === state && row.waiting_for === waitingFor && row;
    });

  const droid = host(box, dir);
  const { sessionId } = await droid.call("initialize_session", { machineId: "local", cwd: dir, autonomyLevel: "off" });
  await reaches("idle");
  await droid.call("add_user_message", { text: "tidy the shop" });
  const allow = await droid.dialog();
  assertEquals((await reaches("waiting", "permission prompt")).pending, slow);
  assert(box.exists("shop/rang"));
  await allow({ selectedOption: "proceed_once" });
  await waitFor("the command to begin", () => box.exists("shop/begun"));
  await reaches("busy");
  box.write("shop/go", "");
  const answer = await droid.dialog();
  assertEquals((await reaches("waiting", "input needed")).pending, "Which port?");
  await answer({ answers: [{ index: 1, question: "Which port?", answer: "8080" }] });
  await (await droid.dialog())({ selectedOption: "cancel" });
  await droid.turnEnd();
  await reaches("idle");

  await droid.call("update_session_settings", { autonomyLevel: "high" });
  await droid.call("add_user_message", { text: "serve it" });
  await droid.turnEnd();
  assertEquals(await commands(box, "xj", "command", "status"), [["sleep 60", "running"]]);
  await droid.call("rename_session", { title: "Spring cleaning" });
  await droid.end();
  await box.settled();
  assertEquals((await box.json(["xl"])).map((row) => [row.title, row.live, row.prompts]), [[
    "Spring cleaning",
    false,
    3,
  ]]);
  assertEquals(await shown(box, sessionId), [
    "prompt | tidy the shop",
    `command | ${slow} | 0`,
    "question | Which port?\n- 80\n- 81",
    "answer | 8080",
    "prompt | serve it",
    "command | sleep 60",
    "reply | Done.",
  ]);
});

test("Droid: a further home gets hooks and the brief, and its masked export can be read by Droid", async (box) => {
  const [model, dir] = [useDroid(box), box.mkdir("shop")];
  const secret = `ghp_${"a1B2".repeat(9)}`;
  box.write(".config/xmarks/config.jsonc", '{"summary.mode": "first"}');
  box.env.FACTORY_HOME_OVERRIDE = box.mkdir("work");
  Deno.renameSync(box.path(".factory"), box.path("work/.factory"));
  await succeed(box, ["git", "init", "-q"], dir);
  await succeed(box, ["xmarks", "setup", "--yes"]);
  await succeed(box, ["xmarks", "log", "init"], dir);
  await box.ok(["xmarks", "log", "write"], { cwd: dir, stdin: '{"stage": "done", "tldr": "Priced the cart"}' });
  await succeed(box, ["droid", "exec", `sign in with ${secret} please`], dir);
  assert(model.requests.some((request) => request.includes("Priced the cart")), "the model got the brief");
  const [{ session_id: id, account }] = await box.json(["xl", "-a"]);
  assertEquals([account, box.rows().map((row) => row.home)], ["work", [box.path("work/.factory")]]);

  const bundle = box.write("bundle", (await box.run(["xmarks", "export", id])).bytes);
  const there = otherMachine(box);
  const [theirModel, theirDir] = [useDroid(there), there.mkdir("elsewhere")];
  await succeed(there, ["xmarks", "import", bundle]);
  const fake = there.fake("droid", "");
  await succeed(there, ["xg", id, "--dir", theirDir]);
  there.remove(fake);
  await succeed(there, ["droid", "exec", "--fork", id, "--cwd", theirDir, "go on"], theirDir);
  const sent = theirModel.requests.join("\n");
  assert(sent.includes("sign in with ") && !sent.includes(secret));
});
