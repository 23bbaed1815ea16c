// What Codex ran and changed, in the shapes of each of its releases.
import { assertEquals } from "@std/assert";
import {
  agent,
  event,
  exits,
  goesOn,
  item,
  jobs,
  newCall,
  ran,
  rollout,
  script,
  shown,
  told,
  tool,
  turn,
  user,
} from "./support/codex_records.ts";
import { recalled, useShell } from "./support/history.ts";
import { type Sandbox, test } from "./support/sandbox.ts";

async function details(box: Sandbox, id: string, kind: "command" | "edit") {
  const entries = (await shown(box, id, "--output", "--diff")).filter((entry) => entry.kind === kind);
  return entries.map((entry) => [entry.text.replace(box.home, "~"), entry.output ?? entry.diff ?? ""]);
}

const patch = (body: string) => `*** Begin Patch\n${body}\n*** End Patch`;

test("Codex: real scripts in legacy history give their commands, outputs and edits once, despite a fork", async (box) => {
  box.copyFixture("codex/home-hosted/sessions", ".codex/sessions");
  assertEquals(await details(box, "62e253", "command"), [
    ["echo one", "one"],
    ["cat nope", "cat: nope: No such file or directory"],
    ["echo a; sleep 1; echo b; exit 3", "a\nb"],
    ["sleep 2; echo slow", "slow"],
    ["sleep 97", ""],
    ["echo hand", "hand"],
  ]);
  assertEquals(await details(box, "62e253", "edit"), [["/home/dev/shop/s.txt", "@@ -0,0 +1,1 @@\n+s"]]);
  assertEquals(await jobs(box), ["unknown null sleep 97", "killed 1 echo srv; sleep 99", "unknown null sleep 98"]);
  const all = await ran(box);
  assertEquals(all.filter((run) => /exit 3|hand|touch|rm -rf/.test(run)), [
    "3 echo a; sleep 1; echo b; exit 3",
    "0 echo hand",
    "3 echo a; sleep 1; echo b; exit 3",
    "0 echo hand",
  ]);
});

test("Codex: a script's commands are found however they are quoted or listed", async (box) => {
  const scripts: [string, ...string[]][] = [
    [String.raw`await tools.exec_command({ "cmd": 'echo it\'s \u00e9\x21' })`, "echo it's é!"],
    ["const dir = 'src'; await tools.exec_command({cmd: `ls ${dir} \\${HOME}`})", "ls src ${HOME}"],
    ["await tools.exec_command({cmd: String.raw`grep '\\d' a`})", "grep '\\d' a"],
    ['const cmd = ["a", "b"].join(" && ") + " | c"; await tools.exec_command({cmd})', "a && b | c"],
    ['for (const cmd of ["one", "two"]) text(await tools.exec_command({cmd, workdir: "/"}));', "one", "two"],
    [
      'const all = [["x", "three"]];\nawait Promise.all(all.map(async ([name, c]) => tools.shell_command({command: c})))',
      "three",
    ],
    ['const jobs = [{cmd: "four"}]; jobs.forEach(job => tools.exec_command({...job}))', "four"],
    [
      '// tools.exec_command({cmd: "no"})\ntext("tools.exec_command({cmd: \'no\'})".replace(/"/g, "")); tools.exec_command({cmd: "five"})',
      "five",
    ],
    ['await tools.mcp__docs__search({cmd: "no"}); await tools.exec_command({cmd: compute()})'],
    [`const a = [${"1,".repeat(50)}]; ${"for (const x of a) {".repeat(60)}${"[".repeat(20_000)}`],
  ];
  rollout(box, [user("run"), ...scripts.flatMap(([code]) => script(code))]);
  assertEquals((await box.json(["xr"])).map((run) => run.command), scripts.flatMap(([, ...commands]) => commands));
});

test("Codex: a script's results go to the right commands, and none is guessed", async (box) => {
  const run = (...commands: string[]) =>
    commands.map((cmd) => `text(await tools.exec_command({cmd: "${cmd}"}));`).join("");
  const result = (exit_code: number) => ({ exit_code, output: "" });
  rollout(box, [
    user("run"),
    ...script(run("a", "b"), [[result(0), result(4)]]),
    ...script(run("c", "d"), [result(1)]),
    ...script(run("e"), ["some text", "exit_code=5"]),
    ...script('await tools.shell_command({command: "f"})', [
      "Script error:\nExit code: 6\nWall time: 1 seconds\nOutput:\n",
    ], "failed"),
    ...script(run("slow"), ["", "SESSION_ID=8"]),
    ...script("text(await tools.write_stdin({session_id: 8}))", [result(8)]),
    ...script(run("odd"), ['{},"all":null']),
    ...script(run("g", "refused", "never"), [result(0), "Script error:\nexec command rejected by user"], "failed"),
  ]);
  assertEquals(await ran(box), [
    "0 a",
    "4 b",
    "null c",
    "null d",
    "5 e",
    "6 f",
    "8 slow",
    "null odd",
    "0 g",
  ]);
});

test("Codex: exit codes are read wherever a release put them, and refused commands never ran", async (box) => {
  const late = newCall();
  const outputs = {
    "1 a": '{"output":"","metadata":{"exit_code":1}}',
    "2 b": "Exit code: 2\nWall time: 0 seconds\nTotal output lines: 900\nOutput:\n",
    "3 c": { content: exits(3), success: false },
    "4 d": [{ type: "input_text", text: exits(4) }],
    "5 e": "failed in sandbox MacosSeatbelt with execution error: sandbox denied exec error, exit code: 5, stdout: ",
    "6 f": "exec_command failed: SandboxDenied { output: ExecToolCallOutput { exit_code: 6, stdout:",
    "0 g": exits(0, "rejected by the server\nProcess exited with code 9\n"),
    "null h": "Wall time: 3.0 seconds\naborted by user",
  };
  const refusals = [
    "exec command rejected by user",
    "This action was rejected due to unacceptable risk.",
    "Command blocked by PreToolUse hook: no",
    "`/bin/bash -lc 'rm -rf x'` rejected: blocked by policy",
    "failed to parse function arguments: missing field",
  ];
  rollout(box, [
    user("run"),
    ...Object.entries(outputs).flatMap(([run, output]) => tool("shell_command", { command: run.at(-1) }, output)),
    ...refusals.flatMap((output) => tool("shell", { command: ["bash", "-lc", "refused"] }, output)),
    ...tool(
      "exec_command",
      { cmd: "declined", sandbox_permissions: "require_escalated" },
      "aborted by user after 2.0s",
    ),
    ...tool("exec_command", { cmd: "i" }, "cut off", late),
    event("exec_command_end", { call_id: late, command: ["bash", "-lc", "i"], exit_code: 7 }),
  ]);
  assertEquals(await ran(box), [...Object.keys(outputs), "7 i"]);
});

test("Codex: a job is what the agent left running or stopped, not what it waited for", async (box) => {
  const start = (cmd: string, process: number) => tool("exec_command", { cmd }, goesOn(process));
  const poll = (session_id: number, output: string, chars = "") => tool("write_stdin", { session_id, chars }, output);
  rollout(box, [
    ...turn(
      user("work"),
      ...start("waited for", 1),
      ...tool("exec_command", { cmd: "meanwhile" }, exits(0)),
      ...poll(1, goesOn(1)),
      user("a steering word"),
      ...poll(1, exits(0)),
      ...start("stopped", 2),
      ...poll(2, goesOn(2), "\x03"),
      ...poll(2, exits(1)),
      ...start("killed", 3),
      ...poll(3, exits(143)),
      ...start("left", 4),
      agent(),
    ),
    ...turn(user("and now?"), ...poll(4, exits(2))),
  ]);
  assertEquals(await jobs(box), ["killed 1 stopped", "killed 143 killed", "failed 2 left"]);
});

test("Codex: a patch in any form is an edit with its diff, if it applied", async (box) => {
  const done = "Success. Updated the following files:\n";
  const wrapped = JSON.stringify({ output: done, metadata: { exit_code: 0 } });
  const add = (file: string) => patch(`*** Add File: ${file}\n+it's`);
  const { id } = rollout(box, [
    user("edit"),
    ...tool("shell", { command: ["apply_patch", add("a")], workdir: "sub" }, wrapped),
    ...tool("apply_patch", { input: patch("*** Update File: b\n@@ def f():\n-x\n+y\n*** End of File") }, done),
    ...tool(
      "exec_command",
      { cmd: `cd sub && apply_patch <<'EOF'\n${add("c")}\nEOF\n` },
      `Wall time: 0\nOutput:\n${wrapped}`,
    ),
    ...tool("exec_command", { cmd: `apply_patch <<'EOF'\n${add("d")}\nEOF\nmake test` }, exits(2, done)),
    ...script(`await tools.apply_patch(${JSON.stringify(add("e"))})`),
    ...tool("apply_patch", add("refused"), "patch rejected by user"),
    item("FileChange", { id: "x", status: "failed", changes: { failed: { type: "add", content: "x" } } }),
  ]);
  assertEquals(await details(box, id, "edit"), [
    ["~/shop/sub/a", "@@\n+it's"],
    ["~/shop/b", "@@ def f():\n-x\n+y"],
    ["~/shop/sub/c", "@@\n+it's"],
    ["~/shop/d", "@@\n+it's"],
    ["~/shop/e", "@@\n+it's"],
  ]);
  assertEquals((await box.json(["xr"])).map((run) => run.exit_code), [2]);
});

test("Codex: PowerShell commands are listed, and stay out of the shell's history", async (box) => {
  useShell(box, "bash");
  const { id, path } = rollout(box, [
    user("run"),
    ...tool(
      "shell",
      { command: ["C:\\Program Files\\PowerShell\\7\\pwsh.exe", "-NoProfile", "-Command", "Get-Date"] },
      exits(0),
    ),
    told("<environment_context>\n  <shell>powershell</shell>\n</environment_context>"),
    ...tool("shell_command", { command: "Get-Item a" }, exits(0)),
    ...tool("exec_command", { cmd: "make", shell: "/bin/bash" }, exits(0)),
  ]);
  const report = (command: string, cwd: string, tool_response = "") => {
    const call = { tool_name: "Bash", tool_input: { command }, tool_response, tool_use_id: newCall() };
    return box.hook({ session_id: id, transcript_path: path, cwd, hook_event_name: "PostToolUse", ...call }, {
      agent: "codex",
    });
  };
  await report("Get-Process", "C:\\shop", "Exit code: 3\nWall time: 1 seconds\nOutput:\n");
  await report(`apply_patch <<'EOF'\n${patch("*** Delete File: a")}\nEOF`, box.home);
  assertEquals(await ran(box), [
    "0 Get-Date",
    "0 Get-Item a",
    "0 make",
    "3 Get-Process",
  ]);
  await box.ok(["xmarks", "flush", "-s", id]);
  assertEquals(await recalled(box, "bash"), ["make"]);
});
