// deno-lint-ignore-file no-explicit-any
import { assertEquals } from "@std/assert";
import { expandGlobSync } from "@std/fs/expand-glob";
import { DatabaseSync } from "node:sqlite";
import { fixtureJson, parseLines, type Sandbox } from "../support/sandbox.ts";

export async function listed(box: Sandbox, ...fields: string[]) {
  return (await box.json(["xl", "-a"])).map((row) => fields.map((field) => row[field]));
}

export async function found(box: Sandbox, ...search: string[]) {
  return parseLines((await box.run(["xf", "--json", ...search])).stdout).map((hit) => hit.session_id).sort();
}

export async function commands(box: Sandbox, program: "xr" | "xj", ...fields: string[]) {
  return parseLines((await box.run([program, "--json"])).stdout).map((run) => fields.map((field) => run[field]));
}

/** Feeds one of the agent's recorded payloads to the hook, with `/home/dev` moved into the sandbox. */
export function sendPayload(box: Sandbox, agent: string, name: string, changes: object = {}) {
  const payload = JSON.stringify(fixtureJson(`${agent}/payloads/${name}.json`)).replaceAll("/home/dev", box.home);
  return box.hook({ ...JSON.parse(payload), ...changes }, { agent });
}

/** Compares the listing, the search and the commands with entries of an expected.json. */
export async function assertSamples(box: Sandbox, tool: string, expected: any[]) {
  const sessions = expected.filter(({ kind }) => kind !== "subagent");
  const rows = await box.json(["xl", "-a"]);
  assertEquals(rows.map((row) => row.session_id).sort(), sessions.map(({ id }) => id).sort());
  for (const { id, cwd, prompts, title, branch, rewound_prompts = [] } of sessions) {
    const row = rows.find((row) => row.session_id === id);
    assertEquals(
      [row.tool, row.account, row.dir, row.prompts, row.summary, row.title, row.branch],
      [tool, "default", cwd, prompts.length, prompts[0], title ?? prompts[0], branch ?? null],
    );
    for (const prompt of [...prompts, ...rewound_prompts]) {
      const owners = sessions.filter((other) => [...other.prompts, ...other.rewound_prompts ?? []].includes(prompt));
      assertEquals(await found(box, "--", prompt), owners.map(({ id }) => id).sort(), prompt);
    }
  }
  const wanted = expected.flatMap(({ id, parent, commands, rewound_commands = [] }) =>
    [...commands, ...rewound_commands].map(({ command, cwd, exit_code, by, background = false }: any) => {
      return [parent ?? id, command, cwd, exit_code, parent ? "subagent" : by, background];
    })
  );
  const runs = await commands(box, "xr", "session_id", "command", "cwd", "exit_code", "by", "background");
  assertEquals(runs.sort(), wanted.sort());
}

/** What the agent's program gets when `xg` resumes: its directory, one variable and its arguments. */
export async function resumed(box: Sandbox, program: string, variable: string, ...words: string[]) {
  box.fake(program, `printf '%s\\n' "$PWD" "\${${variable}-unset}" "$*"`);
  return (await box.ok(["xg", ...words])).trimEnd().split("\n");
}

/** The steps of `xmarks show` with outputs and diffs, each as one line that leaves out nothing a test cares about. */
export async function shown(box: Sandbox, session: string) {
  const steps = parseLines(await box.ok(["xmarks", "show", session, "--json", "--output", "--diff"]));
  return steps.map(({ kind, form, undone, text, exit_code, output, diff }) =>
    [undone && "undone", form ?? kind, text.replace(box.home, "~"), exit_code, output, diff]
      .filter((part) => part || part === 0).join(" | ")
  );
}

/** Rows of the index, for what no listing prints. */
export async function indexed(box: Sandbox, query: string) {
  await box.run(["xr"]);
  const [{ path }] = expandGlobSync(".cache/xmarks/*.{db,sqlite}", { root: box.home });
  const database = new DatabaseSync(path, { readOnly: true });
  const rows = database.prepare(query).all().map((row) => Object.values(row));
  database.close();
  return rows;
}

/** For each model: the number of calls, and their input, output and cached tokens. */
export function usage(box: Sandbox) {
  return indexed(
    box,
    "SELECT searched, count(*), sum(input), sum(output), sum(cache_read) FROM calls WHERE NOT duplicate GROUP BY 1",
  );
}

/** What a handoff log gets from the only session: its open to-dos, and whether a plan was approved. */
export async function progress(box: Sandbox) {
  const [[facts]] = await indexed(box, "SELECT facts FROM files WHERE role = 'main' ORDER BY length(facts) DESC");
  const { todos, approvedPlan } = JSON.parse(facts as string);
  return [todos, approvedPlan !== undefined];
}

export async function notPosix(box: Sandbox) {
  return (await indexed(box, "SELECT searched FROM commands WHERE not_posix")).flat();
}
