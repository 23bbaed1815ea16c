import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { filesIn } from "../support/archive.ts";
import { test } from "../support/sandbox.ts";
import { addMessages, DATABASE, HOME, MAIN, runSql, sampleProject, text, tool } from "./crush_support.ts";
import { commands, found, listed, progress, resumed, shown } from "./support.ts";

const NEW = "aaaa1111-0000-4000-8000-000000000000";

test("Crush's sessions are listed with their directory, title and kind, and the project is left as it was", async (box) => {
  sampleProject(box);
  const before = filesIn(box, "shop");
  assertEquals(await listed(box, "hash", "dir", "title", "prompts", "headless"), [
    ["7e1280", box.path("shop"), "Mock title", 1, true],
    ["185214", box.path("shop"), "Mock title", 12, false],
    ["6750b5", box.path("shop"), "Build cleanup", 1, false],
    ["0cc70c", box.path("shop/src"), "Mock title", 1, true],
  ]);
  assertEquals(await found(box, "also check the docs"), [MAIN]);
  assertEquals(await found(box, "--in", "replies", "No coupons found"), [MAIN]);
  for (const notSaid of ["look for coupons", "Analyze this codebase", "Summary of the talk", "pondering"]) {
    assertEquals(await found(box, "--in", "prompts,replies", notSaid), [], notSaid);
  }
  assertEquals(await progress(box), [["Add tax"], false]);
  await box.ok(["xs", MAIN]);
  assertEquals(filesIn(box, "shop"), before);
});

test("Crush's commands have their exit codes and outputs, and refused ones are left out", async (box) => {
  sampleProject(box);
  const steps = (await shown(box, MAIN)).filter((step) => /^(command|edit)/.test(step));
  assertEquals(steps.slice(3, -2), [
    "edit | ~/shop/cart.js | @@ -0,0 +1,2 @@\n+let a = 1;\n+let b = 2;",
    "edit | ~/shop/cart.js | @@ -1,2 +1,2 @@\n-let a = 1;\n+let a = 5;\n let b = 2;",
    "edit | ~/shop/cart.js | @@ -1,2 +1,2 @@\n let a = 5;\n-let b = 2;\n+let b = 7;",
    "command | sleep 6 | 0",
    "command | sleep 40",
    "command | echo all good | 0 | all good",
    `command | sh -c 'echo out; echo "Error: boom" >&2; exit 3' | 3 | out\n\n\nError: boom`,
    "command | false | 1",
    "command | true | 0",
    `command | pwd | 0 | ${box.path("shop/src")}`,
    "command | echo 'unclosed | 1 | could not parse command: 1:6: reached EOF without closing quote '",
    "command | echo Exit code 4 | 0 | Exit code 4",
  ]);
  assertEquals(await found(box, "--in", "commands", "rm -rf build"), []);
  assertEquals(await commands(box, "xj", "command", "status", "exit_code"), [
    ["sleep 2; echo built; exit 2", "failed", 2],
    ["sleep 300", "killed", null],
    ["sleep 301", "unknown", null],
  ]);
});

test("what newer releases of Crush record is read", async (box) => {
  sampleProject(box);
  runSql(box, DATABASE, "DELETE FROM sessions; ALTER TABLE messages ADD model_name; ALTER TABLE sessions ADD channel");
  const choices = [{ id: "pg", label: "Postgres" }, { id: "lite", label: "SQLite" }];
  const questions = [{ question: "Which store?", choices }, { question: "Why?" }];
  const answers =
    'Q1: Which store?\nUser selected: ["lite"]\n\nNotes:\n- for now\n\nQ2: Why?\nUser provided: it is small';
  addMessages(box, DATABASE, NEW, [
    ["user", { type: "shell_command", data: { command: "git status", output: "no repository", exit_code: 128 } }],
    ["user", text("plan a store", { context: "Added by the host" })],
    ...tool("question", { questions }, answers, {}),
    ["assistant", text("<!-- CRUSH_PLAN_START -->\n# Use SQLite\n<!-- CRUSH_PLAN_READY -->")],
    ["user", text("Implement the plan.", { hidden: true })],
    ...tool("bash", { command: "rm -r data" }, "User denied permission"),
    ...tool("bash", { command: "make all" }, "Command is taking longer", { background: true, shell_id: "001" }),
    ...tool("job_output", { shell_id: "001", wait: true }, "Status: completed\n\nmade", { done: true }),
    ["user", text("The previous session was interrupted because it got too long, the initial user request was: `x`")],
    [
      "user",
      text("<loaded_skill>\n  <name>review</name>\n  <instructions>\nLook.\n  </instructions>\n</loaded_skill>"),
    ],
  ]);
  assertEquals(await shown(box, NEW), [
    "command | git status | 128 | no repository",
    "prompt | plan a store",
    "question | Which store?\n- Postgres\n- SQLite\n\nWhy?",
    "answer | SQLite\n- for now\nit is small",
    "plan | # Use SQLite",
    "command | make all | 0 | made",
    "prompt | /review",
  ]);
  assertEquals(await commands(box, "xr", "by", "background"), [["user", false], ["agent", false]]);
  assertEquals(await listed(box, "title"), [["plan a store"]]);
  assertEquals(await progress(box), [[], true]);
});

test("a growing reply, an edit, a new title and a person who takes over a scripted run all show at once", async (box) => {
  sampleProject(box);
  const scripted = "7e1280e8-82cc-4c1d-889d-7370b3f578a4";
  await box.ok(["xl"]);
  runSql(box, DATABASE, "UPDATE messages SET parts = replace(parts, 'Two failed.', 'Two failed badly.')");
  assertEquals(await found(box, "--in", "replies", "badly"), [MAIN]);
  runSql(box, DATABASE, "UPDATE messages SET parts = replace(parts, 'start the servers', 'cut')");
  assertEquals(await found(box, "start the servers"), []);
  runSql(box, DATABASE, `UPDATE sessions SET title = 'Touching' WHERE id = '${scripted}'`);
  addMessages(box, DATABASE, scripted, [["user", text("and now by hand")]]);
  assertEquals((await listed(box, "title", "headless"))[0], ["Touching", false]);
});

test("a new subagent counts for its session, and so does that subagent's own", async (box) => {
  sampleProject(box);
  for (const [id, parent] of [["child", MAIN], ["grandchild", "child"]]) {
    assertEquals(await found(box, "--in", "commands", `make ${id}`), []);
    addMessages(box, DATABASE, id, tool("bash", { command: `make ${id}` }, "", { output: "made" }));
    runSql(box, DATABASE, `UPDATE sessions SET parent_session_id = '${parent}' WHERE id = '${id}'`);
    assertEquals(await found(box, "--in", "commands", `make ${id}`), [MAIN]);
  }
  await box.ok(["xs", MAIN]);
  await box.settled();
  Deno.removeSync(box.path(DATABASE));
  assertEquals(await found(box, "--in", "commands", "make grandchild"), [MAIN]);
});

test("a damaged database or list of projects is reported, and hides no other project", async (box) => {
  sampleProject(box);
  const { projects } = JSON.parse(box.read(`${HOME}/projects.json`));
  box.write("other/data/crush.db", "not a database, though long enough to be taken for one".repeat(20));
  const more = [{ path: box.path("other"), data_dir: "data" }, { path: "..", data_dir: ".crush" }, null];
  box.write(`${HOME}/projects.json`, `\ufeff${JSON.stringify({ projects: [...more, ...projects] })}\r\n`);
  const { stdout, stderr } = await box.run(["xl"]);
  assertStringIncludes(stdout, "Build cleanup");
  assertMatch(stderr, /cannot read .*other\/data\/crush\.db/);
  box.write(`${HOME}/projects.json`, "{");
  assertStringIncludes((await box.run(["xl"])).stderr, "projects.json is not a JSON object");
});

test("a file or folder that only lies where Crush might put a database is left alone", async (box) => {
  sampleProject(box);
  const { projects } = JSON.parse(box.read(`${HOME}/projects.json`));
  box.write("notes", "not a database, though long enough to be taken for one".repeat(20));
  box.mkdir("C");
  const more = ["notes#2", "C#/app"].map((name) => ({ path: box.mkdir(name), data_dir: ".crush" }));
  box.write(`${HOME}/projects.json`, JSON.stringify({ projects: [...more, ...projects] }));
  assertEquals((await listed(box, "hash")).length, 4);
});

test("xg gives Crush the session, and its data folder and home where they are not the usual ones", async (box) => {
  sampleProject(box);
  const go = (...words: string[]) => resumed(box, "crush", "CRUSH_GLOBAL_DATA", ...words);
  assertEquals(await go(MAIN, "--", "-y"), [box.path("shop"), "unset", `--session ${MAIN} -y`]);
  assertEquals((await go("0cc70c"))[2].split(" ").slice(2), ["--data-dir", box.path("shop/.crush")]);
  await box.ok(["mv", HOME, "work"]);
  await box.ok(["xs", MAIN], { env: { CRUSH_GLOBAL_DATA: box.path("work") } });
  assertEquals((await go(MAIN))[1], box.path("work"));
});
