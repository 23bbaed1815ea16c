// fish and PowerShell. bash and zsh have tests of their own.
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { COMMANDS } from "../lib/cli/table.ts";
import { BIN, type RunOptions, type Sandbox, test, TOOLS } from "./support/sandbox.ts";
import { POWERSHELL } from "./support/powershell.ts";
import { claudeSession } from "./support/sessions.ts";
import { Terminal } from "./support/terminal.ts";

const SHORT_NAMES = COMMANDS.flatMap(({ short }) => short ?? []);
const AWKWARD = `it's ‘a’ "b" $(touch pwned) (touch pwned) \`x\` [c]* %s; é한😀\n\x1b[2J`;

function fish(box: Sandbox, script: string, options: RunOptions = {}) {
  return box.run(["fish", "--no-config", "-c", `source '${BIN}/xmarks.fish'; ${script}`], options);
}

function pwsh(box: Sandbox, script: string, options: RunOptions = {}) {
  const strict = "Set-StrictMode -Version Latest; $ErrorActionPreference = 'Stop'";
  const file = box.write(`${box.root}/script.ps1`, `${strict}; . '${BIN}/xmarks.ps1'\n${script}\n`);
  return box.run([...POWERSHELL, "-File", file], options);
}

/** An agent that reports how it was started. */
function fakeClaude(box: Sandbox) {
  box.fake("claude", `printf '%s\\0' "$(pwd -P)" "\${CLAUDE_CONFIG_DIR-unset}" "$@" >>"$HOME/started"; exit 7`);
  return () => box.read("started").split("\0").slice(0, -1);
}

const SHELLS = [
  { name: "fish", run: fish, status: "echo $status", dir: "printf '%s\\n' $PWD", home: 'echo "[$CLAUDE_CONFIG_DIR]"' },
  { name: "PowerShell", run: pwsh, status: "$LASTEXITCODE", dir: "$PWD.Path", home: '"[$env:CLAUDE_CONFIG_DIR]"' },
];

for (const { name, run, status, dir, home } of SHELLS) {
  test(`${name}: xg changes directory, and passes on flags, account and status as they are`, async (box) => {
    const session = claudeSession(box, { id: "0012e3aa-1", dir: AWKWARD, home: ".claude-work" }).prompt("hello");
    const started = fakeClaude(box);
    box.write("a-file", "");
    const result = await run(box, `xg 0012e3 -- --tools Bash,Edit 007 '*' '' 'a "b"' -- é; ${status}; ${dir}; ${home}`);
    assertEquals([result.stdout, result.stderr], [`7\n${session.dir}\n[]\n`, ""]);
    assertEquals(started(), [
      ...[session.dir, box.path(".claude-work"), "--resume", session.id],
      ...["--tools", "Bash,Edit", "007", "*", "", 'a "b"', "--", "é"],
    ]);
    assert(!box.exists("pwned") && !box.exists(`${session.dir}/pwned`));
  });

  test(`${name}: what xg --print shows can be pasted`, async (box) => {
    const session = claudeSession(box, { dir: AWKWARD, home: ".claude-work" }).prompt("hello");
    const started = fakeClaude(box);
    const { stdout } = await run(box, `xg --print ${session.hash}`);
    assertMatch(stdout, /^\P{Cc}+\n$/u);
    await run(box, stdout);
    assertEquals(started(), [session.dir, box.path(".claude-work"), "--resume", session.id]);
  });

  test(`${name}: another account's variable is hidden from the agent, and stays in the shell`, async (box) => {
    const session = claudeSession(box).prompt("hello");
    const started = fakeClaude(box);
    const other = box.mkdir(".claude-other");
    const { stdout } = await run(box, `xg ${session.hash}; ${home}`, { env: { CLAUDE_CONFIG_DIR: other } });
    assertEquals([stdout, started()[1]], [`[${other}]\n`, "unset"]);
  });

  test(`${name}: xg shows help, reports errors, and still changes directory when the transcript is gone`, async (box) => {
    const session = claudeSession(box).prompt("hello");
    await box.hook(session.payload("UserPromptSubmit", { prompt: "hello" }));
    box.remove(session.path);
    const script = `xg --help; ${status}; xg --nonsense; ${status}; xg ${session.hash}; ${status}; ${dir}`;
    const { stdout, stderr } = await run(box, script);
    assertEquals(stdout, `${await box.ok(["xg", "--help"])}0\n2\n1\n${session.dir}\n`);
    assertMatch(stderr, /unknown flag --nonsense[^]*transcript of \w+ is gone/);
  });

  test(`${name}: every name works without PATH, and notes stay text`, async (box) => {
    const session = claudeSession(box).prompt("hello");
    const script = [
      ...SHORT_NAMES.map((short) => `${short} --version`),
      `xs ${session.hash} -- -x 007 1e3 this, that '*'`,
      `echo n | xmarks delete ${session.hash}`,
    ];
    const { stdout } = await run(box, script.join("; "), { env: { PATH: `${TOOLS}:/usr/bin:/bin` } });
    assertEquals(stdout.match(/^xmarks \d/gm)?.length, SHORT_NAMES.length);
    assertStringIncludes(stdout, "[y/N]");
    assertEquals(box.rows()[0].note, "-x 007 1e3 this, that *");
  });

  test(`${name}: another program called xq keeps its name, and xg leaves a deleted directory`, async (box) => {
    const session = claudeSession(box).prompt("hello");
    box.fake("xq", "echo the other xq");
    const started = fakeClaude(box);
    const gone = box.mkdir("gone");
    const { stdout } = await run(box, `xq; cd gone; /bin/rmdir '${gone}'; xg ${session.hash}; ${dir}`);
    assertEquals([stdout, started()[0]], [`the other xq\n${session.dir}\n`, session.dir]);
  });
}

test("fish tells hooks which history it keeps", async (box) => {
  const show = "printenv XMARKS_FISH_HISTORY";
  const script =
    `source '${BIN}/xmarks.fish'; ${show}; set fish_history work; ${show}; set fish_private_mode 1; ${show}`;
  box.mkdir(".local/share/fish/generated_completions");
  box.mkdir(".cache/fish/generated_completions");
  const folder = box.path(".local/share/fish");
  assertEquals(
    (await box.run(["fish", "-ic", script])).stdout,
    `:${folder}/fish_history\n:${folder}/work_history\n:\n`,
  );
});

const COMPLETIONS = {
  "xmarks sta": ["star", "starred", "status", "stats"],
  "xmarks help rei": ["reindex"],
  "xg ": ["bbbbbb", "123456", "aaaaaa"],
  "xg 12": ["123456"],
  "xmarks go a": ["aaaaaa"],
  "xg --pr": ["--print"],
  "xl --rev": ["--reverse"],
  "xl --agent cod": ["codex"],
  "xl --agent=cod": ["--agent=codex"],
  "xf --dir pro": ["project/"],
  "xf --in prompts,rep": ["prompts,replies"],
  "xs aaaaaa b": [],
};

function sessionsToComplete(box: Sandbox) {
  ["aaaaaa", "123456", "bbbbbb"].forEach((hash, nth) =>
    claudeSession(box, { id: `${hash}-1`, time: 1.7e12 + nth * 1e6 }).prompt(`제목 $(touch pwned)\t\x1b[2J ${hash}`)
  );
  box.write("profile.txt", "");
}

test("fish completes commands, flags, values and hashes, newest first with their titles", async (box) => {
  sessionsToComplete(box);
  const lines = Object.keys(COMPLETIONS).map((line) => `complete -C '${line}'; echo ==`);
  const answers = (await fish(box, lines.join("; "))).stdout.split("==\n").slice(0, -1);
  const words = answers.map((answer) => answer.split("\n").filter(Boolean).map((line) => line.split("\t")[0]));
  assertEquals(words, Object.values(COMPLETIONS));
  assertEquals(answers[3], "123456\t제목 $(touch pwned) ␛[2J 123456\n");
});

test("PowerShell completes commands, flags, values and hashes, newest first with their titles", async (box) => {
  sessionsToComplete(box);
  const { stdout, stderr } = await pwsh(
    box,
    `$global:LASTEXITCODE = 5
    foreach ($line in ${Object.keys(COMPLETIONS).map((line) => `'${line}'`)}) {
      $found = TabExpansion2 $line $line.Length
      $kept = $line.Substring(0, [Math]::Max(0, $found.ReplacementIndex)) -replace '.* '
      ConvertTo-Json -Compress @($found.CompletionMatches | ForEach-Object { "$kept$($_.CompletionText)" })
    }
    (TabExpansion2 'xg 12' 5).CompletionMatches.ToolTip.Trim(); $LASTEXITCODE`,
  );
  const lines = stdout.trimEnd().split("\n");
  assertEquals([stderr, ...lines.splice(-2)], ["", "제목 $(touch pwned) ␛[2J 123456", "5"]);
  assertEquals(lines.map((line) => JSON.parse(line)), Object.values({ ...COMPLETIONS, "xf --dir pro": ["./project"] }));
});

test("xmarks.ps1 runs the program when it is called instead of loaded", async (box) => {
  const session = claudeSession(box).prompt("hello");
  const script =
    `& '${BIN}/xmarks.ps1' star ${session.hash} -- -n 007; & '${BIN}/xmarks.ps1' nonsense; exit $LASTEXITCODE`;
  assertEquals((await box.run([...POWERSHELL, "-Command", script])).code, 2);
  assertEquals(box.rows()[0].note, "-n 007");
});

for (
  const [name, argv] of Object.entries({
    fish: ["fish", "--no-config", "-C", `source '${BIN}/xmarks.fish'; function fish_prompt; echo 'ready> '; end`],
    PowerShell: [...POWERSHELL, "-NoExit", "-Command", `. '${BIN}/xmarks.ps1'; function prompt { 'ready> ' }`],
  })
) {
  test(`${name} in a terminal: Tab completes a hash, and the agent has the terminal`, async (box) => {
    claudeSession(box, { id: "abc123-1" }).prompt("hello");
    box.fake("claude", `[ -t 0 ] && [ -t 1 ] && echo "agent in \${PWD##*/}" && read -r line && echo "heard $line"`);
    const terminal = await Terminal.open(box, argv);
    await terminal.shows("ready>");
    await terminal.type("xg ab");
    await terminal.press("Tab");
    await terminal.shows("xg abc123");
    await terminal.press("Enter");
    await terminal.shows("agent in project");
    await terminal.enter("me");
    await terminal.shows(/heard me\nready>/);
    await terminal.enter("/bin/pwd");
    await terminal.shows(box.path("project"));
  });
}
