// What only Kimi Code's interactive screen shows, and its ways with directories.
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { delay } from "@std/async";
import { commands, shown } from "../agents/support.ts";
import { cloneAt, otherMachine } from "../support/archive.ts";
import { Repo } from "../support/repository.ts";
import { type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { client, useKimi } from "./agents/kimi.ts";
import { succeed } from "./harness.ts";

const TYPING_PAUSE = 500;
const { shell } = client;

async function reaches(box: Sandbox, ...expected: (string | null)[]) {
  let seen: unknown[] = [];
  await waitFor(() => `${expected}, not ${seen}`, async () => {
    await delay(150);
    const [{ state, waiting_for, pending } = {}] = (await box.run(["xl", "--open", "--json"])).stdout.split("\n")
      .filter(Boolean).map((line) => JSON.parse(line));
    seen = [state, waiting_for, pending].slice(0, expected.length);
    return String(seen) === String(expected);
  });
}

test("Kimi's dialogs, jobs, undo, fork and states are followed on its screen", async (box) => {
  const repo = await Repo.on(box);
  box.write(".config/xmarks/config.jsonc", '{"summary.mode": "first"}');
  const model = useKimi(box);
  const questions = [{ question: "Which store?", header: "Store", options: [{ label: "Redis" }, { label: "Disk" }] }];
  const job = { command: "echo served; exit 4", run_in_background: true, description: "serve" };
  Object.assign(model.script, {
    "push it": [shell("git push"), { tool: "AskUserQuestion", input: { questions } }, { text: "Store chosen." }],
    "run it": [shell("until [ -e go ]; do sleep 0.1; done"), { tool: "Bash", input: job }, { text: "It runs." }],
    "drop the orders": [{ text: "Dropped." }],
    "plan the export": [{ text: "Planned." }],
  });
  await succeed(box, ["xmarks", "setup", "--yes"]);
  const terminal = await Terminal.open(box, ["kimi"], { cwd: repo.dir });
  const say = (text: string) => terminal.enter(text, TYPING_PAUSE);
  const choose = async (prompt: string, key: string) => {
    await terminal.shows(prompt);
    await delay(TYPING_PAUSE);
    await terminal.press(key);
  };
  await terminal.shows("No session yet");

  await say("push it");
  await reaches(box, "waiting", "permission prompt", "git push");
  await choose("Reject with feedback", "4");
  await say("use the walrus branch");
  await reaches(box, "waiting", "input needed", "Which store?");
  await choose("[1] Redis", "1");
  await choose("Ready to submit", "Enter");
  await reaches(box, "idle");

  await say("run it");
  await choose("$ until", "1");
  await reaches(box, "busy");
  box.write(`${repo.dir}/go`, "");
  await choose("$ echo served", "1");
  await waitFor("the job's end", async () => (await commands(box, "xj", "exit_code")).flat().includes(4));
  await terminal.shows("failed in background");
  await reaches(box, "idle");

  await terminal.type("!");
  await delay(TYPING_PAUSE);
  await say("echo mine; exit 5");
  await waitFor("the command's end", async () => (await commands(box, "xr", "exit_code")).flat().includes(5));
  await say("drop the orders");
  await terminal.shows("Dropped.");
  await reaches(box, "idle");
  await say("/undo");
  await choose("Select messages to undo", "Enter");
  await choose("> drop the orders", "C-u");
  await say("/plan");
  await say("plan the export");
  await terminal.shows("Planned.");
  await reaches(box, "idle");
  await say("/title Cart work");
  await say("/fork");
  await terminal.shows("To enter the fork");
  await say("/exit");
  await waitFor("the session's end", () => box.rows().some(({ reason, prompts }) => reason === "exit" && prompts > 0));
  await box.settled();

  const rows = await box.json(["xl"]);
  assertEquals(rows.map((row) => [row.title, row.prompts, row.dir]), [["Cart work", 5, repo.dir]]);
  // The job's end may or may not interrupt the turn that started it.
  const steps = (await shown(box, rows[0].hash)).filter((step) => !/^reply \| (Done|It runs)/.test(step));
  assertEquals(steps, [
    "prompt | push it",
    "correction | use the walrus branch",
    "question | Which store?\n- Redis\n- Disk",
    "answer | Redis",
    "reply | Store chosen.",
    "prompt | run it",
    "command | until [ -e go ]; do sleep 0.1; done | 0",
    "command | echo served; exit 4 | 4 | served",
    "command | echo mine; exit 5 | 5 | mine",
    "undone | prompt | drop the orders",
    "undone | reply | Dropped.",
    "prompt | plan the export",
    "reply | Planned.",
  ]);
  assertEquals((await commands(box, "xr", "by")).flat(), ["agent", "agent", "user"]);
});

test("Kimi resumes a masked export in another clone, then elsewhere, and both sides of a split", async (box) => {
  const [secret, remote] = ["Zq7Lm2Xv9Rt4Kw8Np3Hs6Bd1", "https://example.com/shop.git"];
  await cloneAt(box, "shop", remote);
  box.write("shop/src/settings", `REGION=north\nDB_PASSWORD=${secret}\n`);
  const first = useKimi(box);
  first.script["read the settings"] = [shell("cat settings"), { text: "Read." }];
  await succeed(box, client.ask("read the settings"), box.path("shop/src"));
  const [{ hash, headless }] = await box.json(["xl", "-a"]);
  assert(headless, "a scripted run is known as one");

  const other = otherMachine(box);
  await cloneAt(other, "shop", remote);
  const [src, store] = [other.mkdir("shop/src"), other.mkdir("store")];
  const model = useKimi(other);
  model.script["where are you"] = [shell("pwd"), { text: "Here." }];
  await other.ok(["xmarks", "import"], { stdin: (await box.run(["xmarks", "export", hash])).bytes });
  for (const flags of [[], ["--dir", store]]) await succeed(other, ["xg", hash, ...flags, "--", "-p", "where are you"]);

  const steps = (await shown(other, hash)).filter((step) => step.includes("pwd"));
  assertEquals(steps, [src, store].map((dir) => `command | pwd | 0 | ${dir}`));
  assertStringIncludes(model.requests.at(-1)!, "REGION=north\\nDB_PASSWORD=[redacted]");
  assert(!model.requests.join().includes(secret));
  assertEquals((await other.json(["xl", "-a"])).map((row) => [row.dir, row.prompts]), [[store, 3]]);

  // Both machines have gone on, so the session comes back as two, and Kimi must take each for what it is.
  await succeed(box, ["xg", hash, "--", "-p", "meanwhile at home"]);
  await succeed(box, ["xmarks", "import", other.write("bundle", (await other.run(["xmarks", "export", hash])).bytes)]);
  const branches = await box.json(["xl", "-a"]);
  assertEquals(branches.length, 2);
  const histories = [];
  for (const { hash } of branches) {
    await succeed(box, ["xg", hash, "--dir", box.path("shop/src"), "--", "-p", "go on"]);
    histories.push(["meanwhile at home", "where are you"].filter((text) => first.requests.at(-1)!.includes(text)));
  }
  assertEquals(histories.sort(), [["meanwhile at home"], ["where are you"]]);
});
