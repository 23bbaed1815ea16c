// deno-lint-ignore-file no-explicit-any
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { delay } from "@std/async";
import { fixtureJson, FIXTURES, parseLines, type Sandbox, test } from "./support/sandbox.ts";

const FORMATS = Array.from(Deno.readDirSync(`${FIXTURES}/legacy`), ({ name }) => name).filter((name) =>
  name.startsWith("xmarks-")
);

async function assertWhole(box: Sandbox, format: string) {
  const { sessions } = fixtureJson(`legacy/${format}/expected.json`);
  const listed = parseLines((await box.run(["xl", "-a", "--json"])).stdout);
  assertEquals(listed.length, sessions.length);
  for (const { session_id, date, notes, names, ...expected } of sessions) {
    const row = listed.find((row) => row.session_id === session_id);
    for (const [name, value] of Object.entries(expected)) assertEquals(row[name], value, `${session_id} ${name}`);
    assert(row.updated.startsWith(date.replace(" ", "T")));
    assertEquals(row.note, notes.join("; ") || null);
    for (const name of names) assertEquals((await box.json(["xl", "--session", name]))[0].session_id, session_id);
  }
}

for (const format of FORMATS) {
  test(`${format} opens whole, with several first uses racing`, async (box) => {
    box.copyFixture(`legacy/${format}`, "");
    const originals = (await box.ok(["find", ".", "-path", "./.xmarks*", "-type", "f"])).trim().split("\n").map((
      path,
    ) => box.read(path));
    await Promise.all(Array.from({ length: 5 }, () => box.run(["xl"])));
    await assertWhole(box, format);
    const after = (await box.ok(["find", ".", "-path", "./.xmarks*", "-type", "f"])).trim().split("\n").map((path) =>
      box.read(path)
    );
    assertEquals(Deno.statSync(box.path(".xmarks")).mode! & 0o777, 0o700);
    for (const original of originals) assert(after.includes(original), "each original is still there");
  });
}

test("an upgrade that is killed at any moment finishes the next time", async (box) => {
  for (let wait = 15; wait < 75; wait += 6) {
    await box.ok(["sh", "-c", "rm -rf .xmarks* .cache"]);
    box.copyFixture("legacy/xmarks-flat", "");
    const { child, result } = box.spawn(["xl"]);
    await Promise.race([result, delay(wait).then(() => child.kill("SIGKILL")).catch(() => {})]);
    await Promise.all([result, delay(wait)]);
    assertEquals((await box.json(["xl", "-s"])).length, 4);
  }
  await assertWhole(box, "xmarks-flat");
});

test("an agentmarks folder with a BOM and CRLF upgrades from a hook", async (box) => {
  for (const name of ["marks.tsv", "journal.tsv"]) {
    const text = Deno.readTextFileSync(`${FIXTURES}/legacy/xmarks-tsv/.xmarks/${name}`);
    box.write(`.agentmarks/${name}`, `\ufeff${text.replaceAll("\n", "\r\n\r\n").trimEnd()}`);
  }
  await box.hook(fixtureJson("claude/payloads/PostToolUse.background.json"));
  assertEquals(box.rows().length, 5);
  await assertWhole(box, "xmarks-tsv");
});

test("the earlier jobs are listed, also for a session without a row", async (box) => {
  box.copyFixture("legacy/xmarks-sessions", "");
  const { jobs } = fixtureJson("legacy/xmarks-sessions/expected.json");
  assertEquals(
    (await box.json(["xj"])).map((job) => [job.session_id, job.cwd, job.command]),
    jobs.map((job: any) => [job.session_id, job.dir, job.command]),
  );
});

test("a torn line is reported, and survives a rewrite with unknown fields and odd bytes", async (box) => {
  box.copyFixture("legacy/xmarks-damaged", "");
  const odd = new Uint8Array([10, 0x7b, 0xea, 0xb0, 10]);
  box.append(".xmarks/sessions.jsonl", odd);
  box.append(".xmarks/sessions.jsonl", '{"session_id":"ffff0000","prompts":4,"name":"old","mine":{"a":1}}');
  const { stderr, code } = await box.run(["xs", "ffff00", "new note"]);
  assertEquals(code, 0);
  assertMatch(stderr, /sessions\.jsonl has 2 unreadable lines, first line 2/);
  const text = box.read(".xmarks/sessions.jsonl");
  assertStringIncludes(text, '"session_id":"c3d4e5f6-0000-4000-\n');
  assertStringIncludes(text, '"prompts":4,"name":"old","mine":{"a":1},"starred":true,"note":"new note",');
  assertStringIncludes(Deno.readFileSync(box.path(".xmarks/sessions.jsonl")).join(), odd.join());
});
