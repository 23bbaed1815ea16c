import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { delay, pooledMap } from "@std/async";
import { copyOf } from "./support/archive.ts";
import { Random } from "./support/random.ts";
import { Repo } from "./support/repository.ts";
import { parseLines, type Sandbox, test, toLines, waitFor } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

const idOf = (nth: number) => `${nth.toString(16).padStart(6, "a")}-${nth}`;

function seedRows(box: Sandbox, count: number) {
  const rows = Array.from(
    { length: count },
    (_, nth) => ({ session_id: `row${1000 + nth}`, dir: "/", starred: true, note: `note ${nth}` }),
  );
  box.write(".xmarks/sessions.jsonl", toLines(rows));
  return rows;
}

/** Runs a script with mounts of its own. It has no power over file permissions, even under root. */
function inMountNamespace(box: Sandbox, mounts: string, script: string) {
  return box.run([
    "unshare",
    "-rm",
    "sh",
    "-ec",
    `${mounts}; cd ~; exec setpriv --bounding-set=-all sh -c "$0"`,
    script,
  ]);
}

test("200 hooks, stars and deletions racing lose nothing and leave one row per session", async (box) => {
  const rows = seedRows(box, 200);
  const prompt = (nth: number) => () =>
    box.hook({ hook_event_name: "UserPromptSubmit", session_id: idOf(nth), cwd: "/", prompt: `prompt ${nth}` });
  const actions = Array.from({ length: 50 }, (_, nth) => [
    prompt(nth),
    prompt(nth),
    () => box.ok(["xs", rows[nth].session_id, `edited ${nth}`]),
    () => box.ok(["xd", "-y", rows[100 + nth].session_id]),
  ]).flat();
  await Array.fromAsync(pooledMap(40, actions, (action) => action()));
  const expected = [
    ...rows.flatMap((row, nth) =>
      nth >= 100 && nth < 150 ? [] : [[row.session_id, nth < 50 ? `edited ${nth}` : row.note]]
    ),
    ...Array.from({ length: 50 }, (_, nth) => [idOf(nth), `prompt ${nth}`]),
  ];
  assertEquals(box.rows().map((row) => [row.session_id, row.note ?? row.summary]).sort(), expected.sort());
});

test("kill -9 at random moments loses no row and leaves a usable index", async (box) => {
  const rows = seedRows(box, 2000);
  box.copyFixture("claude/projects", ".claude/projects");
  const random = new Random(9);
  const commands = [["xs", "row1000", "changed"], ["xmarks", "reindex"], ["xmarks-hook"], ["xd", "-y", "row2999"]];
  for (const argv of commands) {
    const stdin = (nth: number) =>
      JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: idOf(nth), prompt: "p" });
    const started = Date.now();
    await box.run(argv[0] === "xd" ? ["xl"] : argv, { stdin: stdin(99) });
    const duration = Date.now() - started;
    for (let round = 0; round < 8; round++) {
      const { child, result } = box.spawn(argv, { stdin: stdin(round) });
      await delay(duration * (0.3 + 0.7 * random.fraction()));
      await Promise.resolve().then(() => child.kill("SIGKILL")).catch(() => {});
      await result;
      assertEquals(box.rows().filter((row) => row.note?.startsWith("note ")).slice(0, 1998), rows.slice(1, 1999));
    }
  }
  assertEquals((await box.json(["xf", "after lunch"])).map((hit) => hit.prompts), [12]);
});

test("on a full disk, writing fails clearly and loses nothing, and reading still answers", async (box) => {
  const rows = seedRows(box, 200);
  // The last block has room for only the start of another row.
  box.append(".xmarks/sessions.jsonl", "\n".repeat(4 * 4096 - 50 - box.read(".xmarks/sessions.jsonl").length));
  const session = claudeSession(box).prompt("still findable");
  const mounts =
    "cp -a ~ ../copy; mount -t tmpfs -o size=256k none ~; cp -a ../copy/. ~; cat /dev/zero >~/filler 2>/dev/null || true";
  const hook = `echo '${
    JSON.stringify(session.payload("UserPromptSubmit", { prompt: "p" }))
  }' | xmarks-hook; echo hook $?`;
  const script =
    `xs row1000 new; echo xs $?; xd -y row1001; echo xd $?; ${hook}; xf findable; cp .xmarks/sessions.jsonl ../after`;
  const { stdout, stderr } = await inMountNamespace(box, mounts, script);
  assertMatch(stdout, /^xs 1\nxd 1\nhook 0\n[^]*still findable/);
  assertMatch(stderr, /^xs: cannot write .*sessions\.jsonl, which is unchanged: No space/);
  assertEquals(parseLines(box.read(`${box.root}/after`)), rows);
});

test("with a read-only home, answers are current and writes are refused", async (box) => {
  const session = claudeSession(box).prompt("indexed");
  await box.ok(["xl"]);
  session.prompt("newer than the index");
  const readOnly = "mount --bind ~ ~; mount -o remount,bind,ro ~";
  const { stdout, stderr } = await inMountNamespace(box, readOnly, `xf newer; xs ${session.hash}; echo xs $?`);
  assertMatch(stdout, /newer than the index[^]*xs 1\n$/);
  assertMatch(stderr, /^xs: cannot write .*Read-only.*\n$/);
});

test("an unreadable file gives one warning, and the rest works", async (box) => {
  claudeSession(box).prompt("readable");
  const secret = claudeSession(box).prompt("locked");
  Deno.mkdirSync(secret.path.replace(secret.id, "a-folder"));
  await box.ok(["mkfifo", secret.path.replace(secret.id, "a-pipe")]);
  Deno.chmodSync(secret.path, 0);
  const { code, stdout, stderr } = await inMountNamespace(box, "true", "xl");
  assertEquals([code, stderr], [0, `xl: warning: cannot read ${secret.path}: Permission denied\n`]);
  assert(stdout.includes("readable") && !stdout.includes("locked"));
  Deno.chmodSync(secret.path, 0o600);
  assertStringIncludes(await box.ok(["xl"]), "locked");
});

test("without HOME the error says so", async (box) => {
  const { code, stderr } = await box.run(["xl"], { env: { HOME: undefined } });
  assertEquals([code, stderr], [1, "xl: HOME is not set; set it to your home directory\n"]);
});

test("sessions.jsonl reads the same with a BOM, CRLF and blank lines, and a symlink stays one", async (box) => {
  seedRows(box, 3);
  const clean = await box.ok(["xl", "--json"]);
  const target = box.write(
    "synced/rows",
    `\ufeff${box.read(".xmarks/sessions.jsonl").trim().replaceAll("\n", "\r\n\r\n")}`,
  );
  Deno.symlinkSync("synced/rows", box.path("link"));
  const options = { env: { XMARKS_SESSIONS: box.path("link") } };
  assertEquals(await box.ok(["xl", "--json"], options), clean);
  await box.ok(["xs", "row1000", "edited"], options);
  assertEquals((await box.json(["xl"], options)).map((row) => row.note), ["edited", "note 1", "note 2"]);
  assert(Deno.lstatSync(box.path("link")).isSymlink && box.read(target).includes("edited"));
});

test("the next start makes up for a job that was killed after a session's end", async (box) => {
  const repo = await Repo.on(box);
  const session = claudeSession(box, { dir: repo.dir }).prompt("work").bash("make release").edit("a.js").reply("done");
  await repo.commit("Release", { env: { CLAUDE_CODE_SESSION_ID: session.id } });
  Object.assign(box.env, { SHELL: "/bin/zsh", XMARKS_AUTOSUMMARY: "first" });
  // The launcher starts the job through nice.
  const nice = box.fake("nice", "touch ~/killed");
  await box.hook(session.payload("SessionEnd", { reason: "other" }));
  await waitFor("the job to die", () => box.exists("killed"));
  box.remove(nice);
  const outcome = async () => [box.exists(".zsh_history"), box.exists(copyOf(session)), (await repo.logs()).length];
  assertEquals(await outcome(), [false, false, 0]);
  await box.hook(claudeSession(box, { dir: "elsewhere" }).payload("SessionStart", { source: "startup" }));
  await box.settled();
  assertEquals(await outcome(), [true, true, 1]);
});

test("hundreds of sessions are kept under a low limit on open files", async (box) => {
  for (let nth = 0; nth < 150; nth++) claudeSession(box).prompt(`work ${nth}`);
  await box.ok(["sh", "-c", "ulimit -n 100; xmarks-summarize keep"]);
  assertEquals((await box.json(["xl", "-a"])).filter(({ kept }) => kept).length, 150);
});
