import { quotePosix } from "../../lib/core/quote.ts";
import { fakeAgents, filesIn, otherMachine } from "./archive.ts";
import { parseLines, type Sandbox } from "./sandbox.ts";
import { ClaudeSession, CodexSession } from "./sessions.ts";

/** The command that runs its arguments in a home, as `docker exec` would. */
export function wayInto(box: Sandbox) {
  return ["env", "-i", ...Object.entries(box.env).map(([name, value]) => quotePosix(`${name}=${value}`))].join(" ");
}

/** Gives each home a stand-in for ssh that knows all of them by name. It notes its arguments in `ssh.log`. */
export function connect(homes: Record<string, Sandbox>) {
  const cases = Object.entries(homes).map(([name, box]) =>
    `${name}) shift; cd ${box.home}; exec ${wayInto(box)} sh -c "$*" ;;`
  );
  for (const box of Object.values(homes)) {
    fakeAgents(box);
    box.fake(
      "ssh",
      `echo "$*" >>${box.root}/ssh.log; while [ "$1" = -o ]; do shift 2; done
      case $1 in ${cases.join("\n")} esac
      echo "ssh: Could not resolve hostname $1" >&2; exit 255`,
    );
  }
}

/** Three homes that reach each other as `a`, `b` and `c`. The first is `box`. */
export function machines(box: Sandbox) {
  const homes = { a: box, b: otherMachine(box), c: otherMachine(box) };
  connect(homes);
  return homes;
}

export const sync = (box: Sandbox, ...args: string[]) => box.ok(["xmarks", "sync", ...args]);

/** Resumes a session with xg, and gives it for the test to write on as the agent would. */
export async function resumed(box: Sandbox, id: string, time = Date.now()) {
  await box.run(["xg", id, "--dir", box.mkdir("project")]);
  const [{ tool, transcript }] = await box.json(["xl", "--session", id]);
  const session = tool === "claude" ? new ClaudeSession(box, { id, time }) : new CodexSession(box, { id, time });
  return Object.assign(session, { path: transcript, ordinal: box.read(transcript).split("\n").length - 1 });
}

/** What must be the same on machines that are in sync. */
export async function listed(box: Sandbox) {
  return parseLines((await box.run(["xl", "-a", "--json"])).stdout).map((
    { session_id, starred, note, earlier_notes = [], tags, prompts, title },
  ) => (
    { session_id, starred, note, earlier_notes, tags, prompts, title }
  )).sort((a, b) => a.session_id.localeCompare(b.session_id));
}

/** The ids of the sessions with a prompt that has the text. */
export async function foundIn(box: Sandbox, text: string): Promise<string[]> {
  return parseLines((await box.run(["xf", "--json", text])).stdout).map((row) => row.session_id);
}

/** Whether the text is anywhere in a home, also inside a kept copy. */
export async function holds(box: Sandbox, text: string) {
  const { stdout } = await box.run([
    "sh",
    "-c",
    'for file in .xmarks/archive/*; do tail -n +2 "$file" | gzip -dcqf; done',
  ]);
  return stdout.includes(text) || Object.values(filesIn(box, ".")).some((content) => content.includes(text));
}

/** Rewrites the rows as a person would in an editor. */
export function editRows(box: Sandbox, edit: (row: Record<string, unknown>) => object | undefined) {
  const rows = box.rows().flatMap((row) => edit(row) ?? []);
  box.write(".xmarks/sessions.jsonl", rows.map((row) => `${JSON.stringify(row)}\r\n`).join(""));
}
