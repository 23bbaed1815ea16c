import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { delay } from "@std/async";
import { configure, flush, logCall, recalled, sessionWith, SHELLS, typedEntry, useShell } from "./support/history.ts";
import { type Sandbox, test, waitFor } from "./support/sandbox.ts";
import { type ClaudeSession, claudeSession } from "./support/sessions.ts";

const DAY = 86_400_000;
const numbered = (stem: string, count: number) => Array.from({ length: count }, (_, nth) => `${stem}${nth}`);
const daysAgo = (days: number) => ({ time: Date.now() - days * DAY });

async function fire(box: Sandbox, session: ClaudeSession, event: string, fields: object = {}) {
  await box.hook(session.payload(event, fields));
  await box.settled();
}

test("flush says what it wrote and skipped, and keeps the file as it was", async (box) => {
  box.write(useShell(box, "zsh"), "mine\n");
  const session = sessionWith(box, [
    "make",
    `echo ${"é".repeat(1100)}`,
    "make",
    "X_TOKEN=hunter2222 make",
    "mine",
    " \n",
  ]);
  session.user("<bash-input>echo by-hand</bash-input>");
  await logCall(box, session, "only logged");
  const [wrote, skipped, kept] = (await flush(box, session)).split("\n");
  assertEquals(wrote, "wrote 2 commands to ~/.zsh_history (zsh)");
  assertEquals(skipped, "skipped 2 already there, 1 with a secret, 1 over 2 KB, 1 typed by you, 1 empty or not text");
  assertEquals(await recalled(box, "zsh"), ["make", "only logged", "mine"]);
  await flush(box, session.bash("more"));
  assertEquals(box.read(kept.replace(/.*~\//, "")), "mine\n");
});

test("flush takes the session from a hook's payload or the environment", async (box) => {
  useShell(box, "bash");
  await box.ok(["xmarks", "flush"], { stdin: JSON.stringify({ session_id: sessionWith(box, ["one"]).id }) });
  await box.ok(["xmarks", "flush"], { env: { CLAUDE_CODE_SESSION_ID: sessionWith(box, ["two"]).id } });
  assertEquals(await recalled(box, "bash"), ["one", "two"]);
  assertEquals(await box.ok(["xmarks", "flush"], { stdin: '{"session_id":"unknown"}' }), "");
  assertEquals((await box.run(["xmarks", "flush", "-s", "unknown"])).code, 1);
  assertEquals((await box.run(["xmarks", "flush"])).code, 2);
});

for (const shell of SHELLS) {
  test(`agent-history fault: a second flush, a resume and a fork add no duplicates in ${shell}`, async (box) => {
    useShell(box, shell);
    const session = sessionWith(box, ["make", "echo 'a\nb'"]);
    await Promise.all([flush(box, session), flush(box, session), flush(box, session)]);
    const fork = claudeSession(box, { time: Date.now() - 60_000 });
    box.write(fork.path, box.read(session.path).replaceAll(session.id, fork.id));
    await flush(box, session.bash("resumed"));
    await flush(box, fork.prompt("another way").bash("forked"));
    box.remove(".xmarks/history");
    await flush(box, session);
    assertEquals((await recalled(box, shell)).toSpliced(1, 1), ["make", "resumed", "forked"]);
  });

  test(`agent-history fault: a ${shell} history without a final newline is not fused`, async (box) => {
    box.write(useShell(box, shell), typedEntry(shell, "mine").trimEnd());
    await flush(box, sessionWith(box, ["make"]), "--all");
    assertEquals(await recalled(box, shell), ["mine", "make"]);
  });

  test(`agents keep to their share of a ${shell} history, and the user's bytes stay`, async (box) => {
    const mine = numbered("mine ", 2000).map((command) => typedEntry(shell, command)).join("");
    const path = box.write(useShell(box, shell), mine);
    Deno.chmodSync(path, 0o640);
    const old = sessionWith(box, numbered("make old", 400), daysAgo(3));
    await flush(box, old);
    const retyped = typedEntry(shell, "make old0", Math.floor(Date.now() / 1000) - 5);
    box.append(path, retyped);
    const report = await flush(
      box,
      sessionWith(box, [...numbered("make new", 300), "ls -l", "git status"], daysAgo(2)),
    );
    assertMatch(report, /^wrote 300 .*\nskipped 2 over the agents' share.*\nremoved 200 older/);
    assert(box.read(path).endsWith(mine + retyped));
    assertEquals(Deno.statSync(path).mode! & 0o777, 0o640);
    const expected = [...numbered("make old", 400).slice(200), ...numbered("make new", 300), "mine 0"];
    assertEquals((await recalled(box, shell)).slice(0, 501), expected);
    assertMatch(await flush(box, old), /^wrote 0 /);
  });
}

test("agent-history fault: zsh gets non-ASCII text and trailing backslashes intact", async (box) => {
  box.write(useShell(box, "zsh"), "left open\\");
  const commands = ["echo テスト утро", "echo end\\", "echo space\\ ", "# note\nls", "next"];
  await flush(box, sessionWith(box, commands));
  assertEquals((await recalled(box, "zsh")).slice(0, -1), commands);
});

test("agent-history fault: a script is one entry in default bash", async (box) => {
  const path = box.write(useShell(box, "bash"), "mine\n");
  await flush(box, sessionWith(box, ["for i in 1 2; do\n  echo $i\ndone", "echo end\\", "[ ! -e 'a!b' ]"]));
  const entries = await recalled(box, "bash");
  assertEquals(entries, [
    "eval $'for i in 1 2; do\\n  echo $i\\ndone'",
    "eval $'echo end\\\\'",
    "[ ! -e 'a!b' ]",
    "mine",
  ]);
  assertEquals(await box.ok(["bash", "-c", entries.slice(0, -1).join("\n")]), "1\n2\nend\\\n");
  assert(!box.read(path).includes("#"), "a file without times gets none");
});

test("agent-history fault: SHELL=/bin/sh and a config of {} stop nothing", async (box) => {
  box.env.SHELL = "/bin/sh";
  box.write(".config/agent-history/config.json", "{}");
  const session = claudeSession(box).prompt("do it");
  await logCall(box, session, "make");
  assertEquals(await box.ok(["xr", "--raw"]), "make\n");
  assertStringIncludes((await box.run(["xmarks", "flush", session.hash])).stderr, "set history.shell");
  box.write(".bash_history", "mine\n");
  await flush(box, session);
  assertEquals(await recalled(box, "bash"), ["make", "mine"]);
});

test("agent-history fault: ~ in history_path is the home; our settings win over it", async (box) => {
  useShell(box, "bash");
  box.write(".config/agent-history/config.json", '\ufeff{"shell": "zsh",\r\n"history_path": "~/theirs"}');
  const session = sessionWith(box, ["make"]);
  assertMatch(await flush(box, session), /to ~\/theirs \(zsh\)/);
  configure(box, { shell: "fish" });
  assertMatch(await flush(box, session), /to ~\/.local\/share\/fish\/fish_history \(fish\)/);
  configure(box, { shell: "bash", path: "$HOME/ours" });
  assertMatch(await flush(box, session), /to ~\/ours \(bash\)/);
  assertEquals(await recalled(box, "zsh", { path: "theirs" }), ["make"]);
});

test("a symlink stays one, and a history that cannot be written is reported", async (box) => {
  const path = useShell(box, "zsh");
  Deno.symlinkSync(box.write("dotfiles/history", "mine\n"), path);
  await flush(box, sessionWith(box, numbered("old", 250), daysAgo(2)));
  const session = sessionWith(box, ["new"]);
  assertStringIncludes(await flush(box, session), "removed 1 older");
  assert(Deno.lstatSync(path).isSymlink && box.read("dotfiles/history").endsWith(";new\nmine\n"));
  for (
    const [wrong, message] of [["~/dotfiles", "not a file"], ["~/no/such", "cannot write"], ["/dev/null", "saves no"]]
  ) {
    configure(box, { path: wrong });
    const { code, stderr } = await box.run(["xmarks", "flush", session.hash]);
    assertEquals([code, stderr.includes(message)], [1, true], stderr);
  }
});

test("a write that is cut short leaves no half command", async (box) => {
  const mine = `${"x".repeat(65_529)}\n`;
  const path = box.write(useShell(box, "bash"), mine);
  const session = sessionWith(box, ["first"]);
  await flush(box, session);
  box.write(path, mine);
  await box.ok(["xr", "--session", session.bash("rm -rf /tmp/build").hash]);
  const { code } = await box.run(["bash", "-c", `trap '' XFSZ; ulimit -f 64; xmarks flush ${session.hash}`]);
  assertEquals([code, box.read(path) === mine], [1, true]);
});

test("look-around commands yield first, and --all lifts the share for good", async (box) => {
  useShell(box, "zsh");
  const looks = ["cat a | grep 'x > y' 2>/dev/null", "cd api && git log", ...numbered("ls ", 10)];
  await flush(box, sessionWith(box, [...numbered("make ", 235), "cat >file", "find . -delete", ...looks], daysAgo(3)));
  await flush(box, sessionWith(box, numbered("deploy ", 12), daysAgo(2)));
  const kept = [...numbered("make ", 235), "cat >file", "find . -delete", "ls 9", ...numbered("deploy ", 12)];
  assertEquals(await recalled(box, "zsh"), kept);
  await flush(box, sessionWith(box, numbered("all ", 300), daysAgo(9)), "--all");
  await flush(box, sessionWith(box, ["last"]));
  assertEquals(await recalled(box, "zsh"), [
    ...kept.filter((entry) => entry !== "ls 9"),
    "last",
    ...numbered("all ", 300),
  ]);
});

test("after zsh drops the times, ours are still told from what the user typed again", async (box) => {
  useShell(box, "zsh");
  await flush(box, sessionWith(box, numbered(": old", 250), daysAgo(2)));
  box.write(".zshrc", "HISTFILE=~/.zsh_history HISTSIZE=9999 SAVEHIST=9999; setopt hist_ignore_all_dups");
  await box.run(["setsid", "-w", "zsh", "-is"], { stdin: ": old3\n: old4\n" });
  assert(!box.read(".zsh_history").includes(":0;"));
  await flush(box, sessionWith(box, numbered("new", 250)));
  assertEquals(await recalled(box, "zsh"), [...numbered("new", 250), ": old3", ": old4"]);
});

test("a session's end flushes it, unless it is scripted or flushing is off", async (box) => {
  const path = useShell(box, "zsh");
  box.env.XMARKS_AUTOSUMMARY = "first";
  const session = sessionWith(box, ["regretted", "make"]);
  await fire(box, session, "SessionEnd");
  assertEquals(await recalled(box, "zsh"), ["regretted", "make"]);
  box.write(path, box.read(path).replace(/.*\n/, ""));
  await fire(box, session.bash("resumed"), "SessionEnd");
  const scripted = sessionWith(box, ["scripted"], { headless: true });
  await fire(box, scripted, "SessionEnd");
  for (const value of ["off", "of"]) {
    configure(box, { flush: value });
    await fire(box, session.bash("unwanted"), "SessionEnd");
  }
  configure(box, { flush: false });
  await flush(box, scripted);
  assertEquals(await recalled(box, "zsh"), ["make", "resumed", "scripted"]);
});

test("the next start flushes sessions that crashed, and no others", async (box) => {
  const path = useShell(box, "bash");
  const crashed = sessionWith(box, ["crashed"]);
  const others = [sessionWith(box, ["open"]).open(), sessionWith(box, ["scripted"], { headless: true })];
  sessionWith(box, ["from before installation"]);
  for (const session of [crashed, ...others]) await box.hook(session.payload("UserPromptSubmit", { prompt: "do it" }));
  const start = () => fire(box, claudeSession(box), "SessionStart", { source: "startup" });
  await start();
  assertEquals(await recalled(box, "bash"), ["crashed"]);
  box.write(path, "");
  crashed.bash("crashed again");
  await start();
  assertEquals(await recalled(box, "bash"), ["crashed again"]);
});

/** Starts a flush while a lock is held, and checks that it writes only after `release`. */
async function assertWaits(box: Sandbox, path: string, release: () => unknown) {
  const command = `make ${crypto.randomUUID()}`;
  const session = sessionWith(box, [command]);
  await box.ok(["xr"]);
  const flushing = flush(box, session);
  await Promise.race([flushing, delay(700)]);
  assert(!box.read(path).includes(command));
  await release();
  await flushing;
  assertStringIncludes(box.read(path), command);
}

test("a flush waits for both of zsh's locks, and breaks a stale one", async (box) => {
  const path = box.write(useShell(box, "zsh"), "");
  Deno.symlinkSync("/pid-1/host-other", `${path}.LOCK`);
  await box.ok(["touch", "-h", "-d", "-1 minute", `${path}.LOCK`]);
  await flush(box, sessionWith(box, ["first"]));
  Deno.symlinkSync("/pid-1/host-other", `${path}.LOCK`);
  await box.ok(["touch", "-h", "-d", "+9 seconds", `${path}.LOCK`]);
  await assertWaits(box, path, () => box.remove(`${path}.LOCK`));

  const rewrite = "until [[ -e go ]]; do sleep 0.02; done; print mine >new; mv new $1";
  const holder = box.run(["zsh", "-fc", `zmodload zsh/system; zsystem flock $1; : >held; ${rewrite}`, "zsh", path]);
  await waitFor("the lock", () => box.exists("held"));
  await assertWaits(box, path, () => (box.write("go", ""), holder));
  assert(box.read(path).endsWith("\nmine\n") && !box.exists(`${path}.LOCK`));
});

test("a flush waits for fish's lock on the file or its folder", async (box) => {
  const path = box.write(useShell(box, "fish"), "");
  for (const locked of [path, box.path(".local/share/fish")]) {
    const holder = Deno.openSync(locked);
    holder.lockSync(true);
    await assertWaits(box, path, () => holder.close());
  }
});

test("what bash writes to the old file during a rewrite is carried over", async (box) => {
  const path = useShell(box, "bash");
  await flush(box, sessionWith(box, numbered("old", 200), daysAgo(2)));
  const session = sessionWith(box, ["new"]);
  const writer = box.run([
    "bash",
    "-c",
    `exec 3>>"$0"; : >held; while [[ $0 -ef /dev/fd/3 ]]; do :; done; echo late >&3`,
    path,
  ]);
  await waitFor("the open file", () => box.exists("held"));
  await Promise.all([flush(box, session), writer]);
  assertEquals((await recalled(box, "bash")).slice(-2), ["new", "late"]);
});

test("a flush that is killed leaves the user's lines and whole entries", async (box) => {
  const mine = numbered("mine ", 900).join("\n") + "\n";
  const path = box.write(useShell(box, "bash"), mine);
  for (let round = 0; round < 6; round++) {
    const session = sessionWith(box, numbered(`make ${round}-`, 200), daysAgo(9 - round));
    const watcher = Deno.watchFs(box.home, { recursive: false });
    const { child, result } = box.spawn(["xmarks", "flush", session.hash]);
    for await (const { paths } of watcher) if (paths.some((changed) => changed.startsWith(path))) break;
    await delay(round * 3);
    await Promise.resolve().then(() => child.kill("SIGKILL")).catch(() => {});
    await result;
    assertMatch(box.read(path).replace(mine, "mine\n"), /^(make \d-\d+\n)*mine\n$/);
    await flush(box, session);
    assertEquals(box.read(path).split(`make ${round}-199\n`).length, 2);
  }
});
