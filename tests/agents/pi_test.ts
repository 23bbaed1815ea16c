import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { otherMachine } from "../support/archive.ts";
import { TOKEN } from "../support/details.ts";
import { FIXTURES, parseLines, type Sandbox, test, toLines } from "../support/sandbox.ts";
import { commands, found, listed, progress, resumed, sendPayload, shown, usage } from "./support.ts";

const ID = "01a2e21e-5490-716a-9625-7442ff262bb0";
const NAME = `2027-01-04T19-12-48-275Z_${ID}.jsonl`;
const SESSIONS = ".pi/agent/sessions";
const RECORDED = Deno.readTextFileSync(`${FIXTURES}/pi/home/agent/sessions/--home-dev-shop--/${NAME}`);

const folderOf = (box: Sandbox, dir: string) => `${SESSIONS}/--${box.path(dir).slice(1).replaceAll("/", "-")}--`;

/** The recorded session, as if it had run in `~/shop`. */
function writeSession(box: Sandbox, path = `${folderOf(box, "shop")}/${NAME}`) {
  return box.write(path, RECORDED.replaceAll("/home/dev/shop", box.mkdir("shop")));
}

function entry(id: string, parentId: string | null, message: object) {
  return toLines([{ type: "message", id, parentId, timestamp: "2027-01-04T19:13:28.000Z", message }]);
}

const undonePrompts = async (box: Sandbox) =>
  (await shown(box, ID)).flatMap((step) => /^undone \| prompt \| (.*)/.exec(step)?.[1] ?? []);

test("Pi's sessions have what was typed, and a clone's copies count once", async (box) => {
  box.copyFixture("pi/home/agent", ".pi/agent");
  box.write(`${SESSIONS}/notes.txt`, "no session");
  box.write(`${SESSIONS}/log.jsonl`, entry("1", null, { role: "user", content: "no session" }));
  assertEquals(await listed(box, "hash", "dir", "summary", "prompts"), [
    ["262bb0", "/home/dev/shop", "mend the cart", 11],
    ["9f6fd8", "/home/dev/shop", "only in the clone", 1],
    ["6e7140", "/home/dev/shop", "@/home/dev/shop/notes.xml @/home/dev/shop/p.png describe these", 1],
  ]);
  assertEquals((await listed(box, "title"))[0], ["Cart work"]);
  for (const typed of ["/skill:tidy the shelves", "and be gentle", "first way"]) {
    assertEquals(await found(box, typed), [ID], typed);
  }
  for (const added of ["skill floor", "attached words", "count the stock", "Summary of that"]) {
    assertEquals(await found(box, "--in", "prompts", added), [], added);
  }
  assertEquals(await found(box, "--in", "replies", "There are twelve"), [ID]);
  assertEquals(await commands(box, "xr", "command", "exit_code", "by"), [
    ["echo good; echo bad >&2; exit 3", 3, "agent"],
    ["true", 0, "agent"],
    ["echo started; sleep 30", null, "agent"],
    ["seq 2003", 0, "agent"],
    ["git add a.txt && git commit -m mend", 0, "agent"],
    ["echo twelve", 0, "subagent"],
    ["echo scripted", 0, "agent"],
    ["echo oops; exit 4", 4, "agent"],
    ["echo mine; exit 2", 2, "user"],
    ["echo quiet", 0, "user"],
    ["sleep 3", 0, "agent"],
    ["echo waiting; sleep 100", null, "agent"],
    ["echo first", 0, "agent"],
  ]);
  // Pi's own count for the first session is 31. It leaves out the subagent's 2, and each other session has 1.
  assertEquals((await usage(box)).map(([model, , input, output]) => [model, input, output]), [["m", 35, 35]]);
});

test("Pi's steps are the same when its file is read as it grows", async (box) => {
  const path = `${SESSIONS}/--home-dev-shop--/${NAME}`;
  // Each piece ends within a line.
  for (const piece of RECORDED.match(/[^]{1,3000}/g)!) {
    box.append(path, piece);
    await box.run(["xr"]);
  }
  const answers = async () => [await box.json(["xl"]), await box.json(["xr"]), await shown(box, ID)];
  const grown = await answers();
  box.remove(".cache");
  assertEquals(await answers(), grown);
  assertEquals((await shown(box, ID)).filter((step) => /^(edit|question|answer)|seq|true/.test(step)), [
    "edit | /home/dev/shop/a.txt | @@ -1,2 +1,2 @@\n one\n-two\n+three",
    "edit | /home/dev/shop/src/b.txt | @@ -0,0 +1,1 @@\n+fresh",
    "command | true | 0",
    "command | seq 2003 | 0 | […]\n2002\n2003",
    "question | Which colour?\n- Red\n- Blue: calm",
    "answer | Red",
    "edit | /home/dev/shop/c.txt | @@ -0,0 +1,1 @@\n+from a script",
  ]);
});

test("what stands in a Pi session is the way to its last entry", async (box) => {
  const path = writeSession(box);
  const idOf = (text: string) => parseLines(RECORDED).find((each) => JSON.stringify(each).includes(text)).id;
  assertEquals([await undonePrompts(box), await progress(box)], [["first way"], [["paint it"], false]]);

  box.append(path, entry("back", idOf("Went first."), { role: "user", content: "back again" }));
  assertEquals(await undonePrompts(box), ["second way"]);
  assertEquals(await progress(box), [["paint it", "go the first way"], false]);

  box.append(path, `{"type":"message","id":"lost","par\n${entry("on", "lost", { role: "user", content: "go on" })}`);
  assertEquals(await undonePrompts(box), ["second way"]);

  box.append(path, entry("anew", null, { role: "user", content: "start anew" }));
  assertEquals(await listed(box, "summary", "prompts"), [["start anew", 1]]);
});

test("the calls of a Pi response that broke off never ran", async (box) => {
  const call = (command: string) => [{ type: "toolCall", id: command, name: "bash", arguments: { command } }];
  box.write(
    `${SESSIONS}/--shop--/${NAME}`,
    [
      entry("1", null, { role: "user", content: "go\n\n[Image converted from image/bmp to image/png.]" }),
      entry("2", "1", { role: "assistant", content: call("rm -rf /tm"), stopReason: "aborted" }),
      entry("3", "2", { role: "assistant", content: call("make"), stopReason: "toolUse" }),
    ].join(""),
  );
  assertEquals(await shown(box, ID), ["prompt | go", "command | make"]);
});

test("Pi's first format is read, with its forks", async (box) => {
  box.copyFixture("pi/home-first-format/agent", ".pi/agent");
  assertEquals(await listed(box, "summary", "prompts"), [["count on", 1], ["only in the branch", 1]]);
  assertEquals(await commands(box, "xr", "command", "exit_code"), [["make check", 2]]);
  assertEquals(await usage(box), [["claude-sonnet-4-5", 3, 30, 15, 300]]);
});

test("Pi is given the file wherever the id could lead it to another", async (box) => {
  const path = writeSession(box);
  const resume = () => resumed(box, "pi", "PI_CODING_AGENT_DIR", ID);
  assertEquals(await resume(), [box.path("shop"), "unset", `--session ${ID}`]);

  const copy = writeSession(box, path.replace(".jsonl", " (conflicted copy).jsonl"));
  assertEquals(await listed(box, "session_id", "prompts"), [[ID, 11]]);
  assertEquals((await resume())[2], `--session ${path}`);

  for (const file of [path, copy]) box.remove(file);
  box.write(".pi/agent/settings.json", '\ufeff{"sessionDir": "~/chats"}\r\n');
  const chosen = writeSession(box, `chats/${NAME}`);
  assertEquals((await resume())[2], `--session ${chosen}`);

  box.remove(".pi/agent/settings.json");
  box.env.PI_CODING_AGENT_SESSION_DIR = box.path("chats");
  assertEquals((await resume())[2], `--session ${chosen}`);
});

test("moving a Pi session changes only its header, and moving it back restores that", async (box) => {
  const path = writeSession(box);
  const before = box.read(path);
  await resumed(box, "pi", "HOME", ID, "--dir", box.mkdir("annex"));
  const [header, ...entries] = parseLines(box.read(`${folderOf(box, "annex")}/${NAME}`));
  assertEquals([header.cwd, entries], [box.path("annex"), parseLines(before).slice(1)]);
  assert(!box.exists(path));
  assertEquals(await listed(box, "dir", "prompts"), [[box.path("annex"), 11]]);
  await resumed(box, "pi", "HOME", ID, "--dir", box.path("shop"));
  assertEquals(box.read(path), before);
});

test("a file that Pi imported under another name is kept", async (box) => {
  const text = box.read(writeSession(box, `${folderOf(box, "shop")}/exported.jsonl`));
  await box.ok(["xs", ID]);
  await box.settled();
  box.remove(".pi");
  box.fake("pi", "");
  assertStringIncludes((await box.run(["xg", ID])).stderr, "restored 1 file");
  assertEquals(box.read((await listed(box, "transcript"))[0][0]), text);
});

test("a Pi session that went on in two places becomes two", async (box) => {
  const [path, other] = [writeSession(box), otherMachine(box)];
  const leaf = parseLines(RECORDED).at(-1).id;
  other.write(`${SESSIONS}/--shop--/${NAME}`, box.read(path) + entry("b", leaf, { role: "user", content: "there" }));
  box.append(path, entry("a", leaf, { role: "user", content: "here" }));
  await box.run(["xmarks", "import"], { stdin: (await other.run(["xmarks", "export", "--exact", ID])).bytes });
  const [branch] = (await found(box, "there")).filter((id) => id !== ID);
  box.fake("pi", "");
  await box.run(["xg", branch]);
  const [{ transcript }] = await box.json(["xl", "--session", branch]);
  assertEquals(parseLines(box.read(transcript))[0].id, branch);
  assertEquals((await listed(box, "prompts")).flat().sort(), [1, 12]);
});

test("a masked export leaves out Pi's reasoning whose signature repeats a secret", async (box) => {
  const thinking = { type: "thinking", thinking: TOKEN, thinkingSignature: JSON.stringify({ summary: TOKEN }) };
  const reply = { type: "text", text: "Seen." };
  const leaf = parseLines(RECORDED).at(-1).id;
  box.append(writeSession(box), entry("a", leaf, { role: "assistant", content: [thinking, reply] }));
  const other = otherMachine(box);
  other.fake("pi", "");
  await other.run(["xmarks", "import"], { stdin: (await box.run(["xmarks", "export", ID])).bytes });
  await other.run(["xg", ID, "--dir", other.mkdir("store")]);
  assertEquals(parseLines(other.read(`${folderOf(other, "store")}/${NAME}`)).at(-1).message.content, [reply]);
});

test("Pi's hooks record a session and its commands", async (box) => {
  box.copyFixture("pi/home/agent", ".pi/agent");
  for (const name of ["start", "prompt", "command", "end"]) await sendPayload(box, "pi", name);
  assertEquals(box.rows().map(({ tool, reason, prompts }) => [tool, reason, prompts]), [["pi", "quit", 11]]);
  assertEquals((await commands(box, "xr", "command", "exit_code")).filter(([text]) => text === "make"), [["make", 2]]);
});
