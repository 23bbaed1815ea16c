import { assertEquals, assertMatch } from "@std/assert";
import { fixtureJson, parseLines, type Sandbox, test } from "./support/sandbox.ts";

const claude = fixtureJson("claude/expected.json").sessions;
const codex = fixtureJson("codex/expected.json").sessions;

async function sessionsWith(box: Sandbox, ...search: string[]) {
  return parseLines((await box.run(["xf", "--json", ...search])).stdout).map((hit) => hit.session_id).sort();
}

// deno-lint-ignore no-explicit-any
async function assertListed(box: Sandbox, expected: any[]) {
  const listed = await box.json(["xl", "-a"]);
  assertEquals(listed.map((row) => row.session_id).sort(), expected.map(({ id }) => id).sort());
  for (const { id, cwd, prompts, title, branch, inherited_prompts = [], rewound_prompts = [] } of expected) {
    const row = listed.find((row) => row.session_id === id);
    assertEquals([row.dir, row.prompts, row.summary], [cwd, prompts.length, prompts[0]]);
    if (title) assertEquals(row.title, title);
    if (branch) assertEquals(row.branch, branch);
    for (const prompt of [...prompts, ...inherited_prompts, ...rewound_prompts]) {
      const owners = expected.filter((other) =>
        [...other.prompts, ...other.rewound_prompts ?? other.undone_prompts ?? []].some((text: string) =>
          text.includes(prompt)
        )
      );
      assertEquals(await sessionsWith(box, "--", prompt), owners.map(({ id }) => id).sort(), prompt);
    }
  }
  return listed;
}

test("the Claude Code samples list and search as expected", async (box) => {
  box.copyFixture("claude/projects", ".claude/projects");
  const listed = await assertListed(box, claude);
  assertEquals(listed.filter((row) => row.headless).map((row) => row.hash), ["eff9fe"]);
  for (const notTyped of ["task-notification", "from-bang", "being continued", "interrupted", "dependency review"]) {
    assertEquals(await sessionsWith(box, notTyped), [], notTyped);
  }
  assertEquals(await sessionsWith(box, "--in", "replies", "two entries"), [claude[0].id]);
  assertMatch(await box.ok(["xl"]), /1 scripted run hidden/);
});

test("older Claude Code transcripts, without origin, read the same", async (box) => {
  box.copyFixture("claude/projects", ".claude/projects");
  for (const { transcript } of claude) {
    const path = `.claude/${transcript}`;
    box.write(path, box.read(path).replace(/,"(origin":\{[^}]*\}|promptSource":"\w+"|requestSessionId":"[^"]*")/g, ""));
  }
  await assertListed(box, claude);
});

test("another key order and spacing reads the same", async (box) => {
  box.copyFixture("claude/projects", ".claude/projects");
  const jobs = await box.json(["xj"]);
  for (const { transcript } of claude) {
    const path = `.claude/${transcript}`;
    const reordered = parseLines(box.read(path)).map((record) => Object.fromEntries(Object.entries(record).reverse()));
    box.write(
      path,
      "\ufeff" + reordered.map((record) => JSON.stringify(record, null, 1).replaceAll("\n", "")).join("\r\n"),
    );
  }
  await assertListed(box, claude);
  assertEquals(await box.json(["xj"]), jobs);
});

for (const home of ["home", "home-legacy", "home-cold"]) {
  test(`the Codex samples in ${home} list and search as expected`, async (box) => {
    box.copyFixture(`codex/${home}`, ".codex");
    // deno-lint-ignore no-explicit-any
    const expected = codex.filter(({ files, kind }: any) => files[0].startsWith(`${home}/`) && kind !== "subagent");
    await assertListed(box, expected);
    assertEquals(await sessionsWith(box, "environment_context"), []);
  });
}

test("jobs have their status and exit code", async (box) => {
  box.copyFixture("claude/projects", ".claude/projects");
  box.copyFixture("codex/home", ".codex");
  const jobs = (await box.json(["xj"])).map((job) => `${job.hash} ${job.status} ${job.exit_code} ${job.command}`);
  assertEquals(jobs.sort(), [
    "1f57fb failed 2 sleep 3; echo built; exit 2",
    "1f57fb killed -1 echo listening; sleep 500",
    "774879 completed 0 echo building; sleep 4; echo built",
    "774879 completed 0 echo listening; sleep 2; echo bye",
    "943672 killed null echo $$ > /tmp/job.pid; tail -f /dev/null",
    "dc9613 completed 0 echo migrating; sleep 7; echo migrated",
    "dc9613 failed 7 echo boom; sleep 1; exit 7",
  ]);
});
