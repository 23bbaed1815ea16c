// deno-lint-ignore-file no-explicit-any
import { assertEquals } from "@std/assert";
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
      const owners = sessions.filter((other) => other.prompts.includes(prompt));
      assertEquals(await found(box, "--", prompt), owners.map(({ id }) => id).sort(), prompt);
    }
  }
  const wanted = expected.flatMap(({ id, parent, commands }) =>
    commands.map(({ command, cwd, exit_code, by, background = false }: any) => {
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
