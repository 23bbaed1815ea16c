import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { type Manifest, writePack } from "../lib/marks/kept/pack.ts";
import { concatBytes, toBytes } from "../lib/core/files.ts";
import { fingerprint } from "../lib/core/text.ts";
import { bytesOf, cloneAt, DAY, fakeAgents, filesIn, keepPass, noise, otherMachine } from "./support/archive.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

async function exported(box: Sandbox, ...sessions: { hash: string }[]) {
  const { code, bytes, stderr } = await box.run(["xmarks", "export", ...sessions.map(({ hash }) => hash)]);
  assertEquals([code, stderr], [0, ""]);
  return bytes;
}

const imported = (box: Sandbox, stdin: Uint8Array, ...flags: string[]) =>
  box.ok(["xmarks", "import", ...flags], { stdin });

/** All that is stored in a home, without locks and the cache. */
const stored = (box: Sandbox) =>
  Object.entries(filesIn(box, ".")).filter(([path]) => !path.startsWith("./.cache") && !path.endsWith(".lock")).sort();

async function refuses(box: Sandbox, stdin: Uint8Array, cause: RegExp) {
  const before = stored(box);
  const { code, stderr } = await box.run(["xmarks", "import"], { stdin });
  assertMatch(stderr, cause);
  assertEquals([code, stderr.includes("nothing was imported"), stored(box)], [1, true, before]);
}

/** A bundle of one pack that export would never write. `edit` changes the manifest's text. */
async function crafted(box: Sandbox, fields: Partial<Manifest>, paths: string[], edit = (text: string) => text) {
  const file = `${box.root}/${crypto.randomUUID()}`;
  const parts = paths.map((path) => ({ path, content: () => [toBytes("{}\n".repeat(100))] }));
  await writePack(file, { id: "abc123", tool: "claude", home: "~/.claude", updated: 1, ...fields }, parts);
  const pack = bytesOf(box, file);
  const [magic, version, body] = new TextDecoder().decode(pack).split(" ");
  const start = pack.indexOf(10) + 1;
  const manifest = edit(new TextDecoder().decode(pack.subarray(start + Number(body))));
  const numbers = [toBytes(manifest).length, fingerprint(manifest)].map((number) => String(number).padStart(16, "0"));
  const header = `${[magic, version, body, ...numbers].join(" ")}\n`;
  return concatBytes([header, pack.subarray(start, start + Number(body)), manifest, "xmarks-end\n"].map(toBytes));
}

test("sessions travel to another home with their stars, notes, names and accounts", async (box) => {
  const other = otherMachine(box);
  fakeAgents(other);
  const claude = claudeSession(box, { dir: "shop", home: ".claude-work" }).prompt("the cart is slow");
  const codex = codexSession(box, { dir: "web" }).prompt("the page is blank");
  box.write(".codex/session_index.jsonl", `${JSON.stringify({ id: codex.id, thread_name: "Blank page" })}\n`);
  await box.ok(["xs", claude.hash, "très important"]);
  const original = box.read(claude.path);
  box.remove(claude.path);
  const bundle = await exported(box, claude, codex, claude);
  const shop = other.mkdir("shop");
  other.mkdir(".claude-work/projects");
  assertStringIncludes(await imported(other, bundle), `~/web, which is not here: xg ${codex.hash} --dir PATH`);

  other.remove(".cache");
  const listed = (await other.json(["xl"])).map((row) => [row.tool, row.title, row.starred, row.dir, row.home]);
  assertEquals(listed.sort(), [
    ["claude", "très important", true, shop, other.path(".claude-work")],
    ["codex", "Blank page", false, other.path("web"), other.path(".codex")],
  ]);
  assertEquals((await other.json(["xf", "is slow"])).length, 1);
  assertEquals((await other.run(["xg", claude.hash])).stdout, `${shop}\nclaude\n--resume\n${claude.id}\n`);
  assertEquals(other.read(`.claude-work/projects/${shop.replace(/\W|_/g, "-")}/${claude.id}.jsonl`), original);

  const before = filesIn(other, ".xmarks/archive");
  const again = await other.ok(["xmarks", "import", other.write("b.xmarks", bundle)]);
  assertEquals([again.match(/^already here/gm)?.length, filesIn(other, ".xmarks/archive")], [2, before]);
});

test("work that went on elsewhere comes back, and a conversation that went two ways becomes two sessions", async (box) => {
  const other = otherMachine(box);
  for (const each of [box, other]) fakeAgents(each);
  const session = claudeSession(box).prompt("begun here");
  await box.ok(["xs", session.hash, "my note"]);
  const first = await exported(box, session);
  await imported(other, first);
  await other.run(["xg", session.hash, "--dir", other.home]);
  const [{ transcript }] = await other.json(["xl"]);
  const there = Object.assign(claudeSession(other, { id: session.id, time: Date.now() }), { path: transcript });
  there.prompt("continued there");
  await other.ok(["xs", session.hash, "their note"]);

  assertMatch(await imported(box, await exported(other, there)), /^extended /);
  assertEquals([box.read(session.path), box.rows()[0].note], [other.read(transcript), "my note"]);
  assertStringIncludes((await box.run(["xg", session.hash])).stdout, session.dir);
  assertEquals(Object.values(filesIn(box, ".claude")), [other.read(transcript)]);
  assertMatch(await imported(box, first), /^already here/);

  session.prompt("one way");
  there.prompt("another way");
  const [mine, bundle] = [box.read(session.path), await exported(other, there)];
  assertMatch(await imported(box, bundle), /^went on in both places: .*\n {2}and is now also /);
  await imported(box, bundle);
  const [[one], [another]] = [await box.json(["xf", "one way"]), await box.json(["xf", "another way"])];
  assertEquals([one.session_id, box.read(session.path), (await box.json(["xl"])).length], [session.id, mine, 2]);
  assertEquals(
    (await box.run(["xg", another.hash])).stdout,
    `${session.dir}\nclaude\n--resume\n${another.session_id}\n`,
  );
});

test("a bundle that is cut, damaged or no bundle imports nothing", async (box) => {
  const other = otherMachine(box);
  const sessions = [1, 2].map(() => claudeSession(box).prompt(noise(2)));
  const bundle = await exported(box, ...sessions);
  const firstEnd = (await exported(box, sessions[0])).length - "xmarks-end\n".length;
  await refuses(other, new Uint8Array(), /is empty/);
  await refuses(other, concatBytes([toBytes("Welcome!\n"), bundle]), /is not a bundle/);
  for (const end of [firstEnd, firstEnd + 500, -1]) await refuses(other, bundle.subarray(0, end), /cut short/);
  await refuses(other, bundle.map((byte, at) => at === firstEnd + 500 ? ~byte : byte), /damaged/);
  await refuses(other, concatBytes([bundle, toBytes("more")]), /damaged/);
  await refuses(other, concatBytes([bundle.subarray(0, firstEnd), bundle]), /twice/);
});

test("a bundle cannot name a file outside its session, exceed the limits or choose a home", async (box) => {
  const main = "projects/p/abc123.jsonl";
  const outside = [
    "settings.json",
    "/projects/p/abc123.jsonl",
    "projects/../abc123.jsonl",
    "projects/p/abc123/../../../settings.json",
    "projects/p/abc123/..\\..\\x",
    "projects/p/another.jsonl",
  ];
  for (const path of outside) await refuses(box, await crafted(box, {}, [main, path]), /cannot be a file of session/);
  const memory = ["projects/p/memory.jsonl", "projects/p/memory/MEMORY.md"];
  await refuses(box, await crafted(box, { id: "memory" }, memory), /cannot be a file of session/);
  for (const id of ["../x", "--help"]) await refuses(box, await crafted(box, { id }, [main]), /cannot be the id/);
  await refuses(box, await crafted(box, { tool: "sh" }, [main]), /cannot be kept/);
  await refuses(box, await crafted(box, {}, []), /no transcript/);
  const sized = (size: number) => crafted(box, {}, [main], (text) => text.replace('"size":300', `"size":${size}`));
  await refuses(box, await sized(2 ** 33), /at most/);
  await refuses(box, await sized(10), /size/);

  const carried = { starred: "yes", note: "\x1b[2Jnote", home: "/elsewhere" };
  const output = await imported(box, await crafted(box, { home: box.mkdir("chosen"), carried }, [main]));
  assert(!output.includes("\x1b"));
  assertEquals(box.rows().map(({ home, starred }) => [home, starred]), [[box.path(".claude"), false]]);
});

test("an export of too many sessions is refused before anything is written", async (box) => {
  for (let nth = 0; nth <= 1000; nth++) claudeSession(box).prompt("one of many");
  const { code, stdout, stderr } = await box.run(["xmarks", "export", "--agent", "claude"]);
  assertEquals([code, stdout], [1, ""]);
  assertMatch(stderr, /at most 1000 sessions, and these are 1001; .*xmarks sync/);
});

test("a deleted session is imported only when the user says so", async (box) => {
  const session = claudeSession(box).prompt("forget me");
  const bundle = await exported(box, session);
  await box.ok(["xd", "-y", session.hash]);
  box.remove(session.path);
  await refuses(box, bundle, /--revive/);
  await imported(box, bundle, "--revive");
  assertEquals((await box.json(["xl"])).map(({ title }) => title), ["forget me"]);
});

test("export writes nothing unless it knows every session, and can feed an import in the same home", async (box) => {
  const session = claudeSession(box).prompt(noise(300));
  const { code, stdout } = await box.run(["xmarks", "export", session.hash, "0123456"]);
  assertEquals([code, stdout, (await box.run(["xmarks", "export"])).code], [1, "", 2]);
  assertMatch(await box.ok(["sh", "-c", `xmarks export ${session.hash} | xmarks import`]), /^already here/);
});

test("xd and prune warn when only the kept copy has what a bundle added", async (box) => {
  const other = otherMachine(box);
  const session = claudeSession(box).prompt("first");
  other.write(session.path.slice(box.home.length + 1), box.read(session.path));
  claudeSession(other, { id: session.id }).open();
  session.prompt("second");
  assertMatch(
    await imported(other, await exported(box, session)),
    /^extended .*; the new part shows once it is closed/,
  );
  assertStringIncludes(await other.ok(["xmarks", "prune", "--older-than=0d", "--dry-run"]), "1 with no other copy");
  assertStringIncludes((await other.run(["xd", session.hash], { stdin: "n\n" })).stdout, "lacks this session's newest");
});

test("a session of Gemini CLI's default account is imported into that one, not the active one", async (box) => {
  box.mkdir(".gemini");
  box.env.GEMINI_CLI_HOME = box.path("work");
  box.mkdir("work/.gemini");
  const path = "tmp/shop/chats/session-2027-01-02T10-00-abc123.jsonl";
  await imported(box, await crafted(box, { tool: "gemini", home: "~/.gemini" }, [path]));
  assertEquals(box.rows().map(({ home }) => home), [box.path(".gemini")]);
});

test("export takes the filters of xl", async (box) => {
  const old = claudeSession(box, { time: Date.now() - 20 * DAY }).prompt("old and starred");
  codexSession(box).prompt("recent");
  await box.ok(["xs", old.hash]);
  for (const [flags, title] of [[["-s"], "old and starred"], [["--since", "1w"], "recent"]] as const) {
    const other = otherMachine(box);
    await imported(other, (await box.run(["xmarks", "export", ...flags])).bytes);
    assertEquals((await other.json(["xl"])).map((row) => row.title), [title]);
  }
  const { code, stdout } = await box.run(["xmarks", "export", "-s", "--since", "1w"]);
  assertEquals([code, stdout], [1, ""]);
});

test("a colleague who stands in a clone is offered that clone", async (box) => {
  const other = otherMachine(box);
  await cloneAt(box, "code/shop", "git@example.com:team/shop.git");
  const cwd = await cloneAt(other, "src/webshop", "https://example.com/team/shop");
  const session = claudeSession(box, { dir: "code/shop/api" }).prompt("the cart is slow");
  const command = `xg ${session.hash} --dir ${other.mkdir("src/webshop/api")}`;
  assertStringIncludes(await other.ok(["xmarks", "import"], { cwd, stdin: await exported(box, session) }), command);
  const { code, stderr } = await other.run(["xg", session.hash], { cwd });
  assertEquals([code, stderr.includes(command)], [1, true]);
});

test("what an import added is not lost when the agent goes on without it", async (box) => {
  const other = otherMachine(box);
  const session = claudeSession(box).prompt("begun");
  const there = claudeSession(other, { id: session.id, time: Date.now() });
  other.write(there.path, box.read(session.path));
  there.prompt("went on there");
  session.open();
  await imported(box, await exported(other, there));
  session.prompt("went on here");
  box.remove(".claude/sessions");
  await keepPass(box);
  const found = await box.json(["xf", "went on"]);
  assertEquals(new Set(found.map((row) => row.session_id)).size, 2);
  assertEquals(Object.keys(filesIn(box, ".xmarks/archive")).filter((path) => !path.endsWith(".kept")), []);
});

test("a copy that 1.0 set aside becomes a session, unless it only has what was cut out", async (box) => {
  fakeAgents(box);
  const setAside = async ({ id, path }: { id: string; path: string }, text: string, fields = {}) => {
    const part = { path: path.slice(box.path(".claude/").length), content: () => [toBytes(text)] };
    const manifest = { id, tool: "claude", home: "~/.claude", updated: Date.now(), ...fields };
    await writePack(`${box.mkdir(".xmarks/archive")}/${id}.kept.1700000000000`, manifest, [part]);
  };
  const [forked, cut] = [claudeSession(box).prompt("begun"), claudeSession(box).prompt("begun")];
  for (
    const [session, text, fields] of [[forked, "imported words", {}], [cut, "regretted words", {
      spare: true,
    }]] as const
  ) {
    const start = box.read(session.path);
    await setAside(session, box.read(session.prompt(text).path), fields);
    box.write(session.path, start);
  }
  forked.prompt("resumed without them");
  await keepPass(box);
  const found = await box.json(["xf", "words"]);
  assertEquals([found.map(({ match }) => match), (await box.json(["xl"])).length], [["imported words"], 3]);
  assertStringIncludes((await box.run(["xg", found[0].hash])).stdout, `--resume\n${found[0].session_id}`);
});
