import { listOf } from "../../../core/front_matter.ts";
import type { JsonObject } from "../../../core/json.ts";
import { withTilde } from "../../../core/paths.ts";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import { shownLogs } from "../../../handoff/authors.ts";
import { lineNamed } from "../../../handoff/lines.ts";
import { standing } from "../../../handoff/log_body.ts";
import { FRONT_LISTS } from "../../../handoff/log_input.ts";
import type { Log } from "../../../handoff/logs.ts";
import { SECTIONS } from "../../../handoff/plain_text.ts";
import type { Command } from "../../command.ts";
import { lastRows } from "../../filters.ts";
import { cleanLine, jsonLine } from "../../view/clean.ts";
import { footer, renderTable } from "../../view/table.ts";
import { page, print } from "../../view/terminal.ts";
import { draftHere } from "./here.ts";

export const SUMMARY_WIDTH: number = 100;

export const list: Command = {
  about: "List this repository's logs, oldest first.",
  flags: [
    { name: "branch", value: "NAME", help: "only this branch" },
    { name: "limit", short: "n", value: "N", help: "only the last N" },
    { name: "json", help: "print each log whole, as one JSON object per line" },
  ],
  async run(args, store) {
    const { folders } = await draftHere();
    const branch = args.text("branch");
    const line = branch === undefined ? undefined : lineNamed(folders.repository, branch);
    // If no branch has the name, it may be the form that file names use, with dashes.
    const isNamed = (log: Log): boolean =>
      !line || line.owns(log) || (line.moves.length === 0 && log.branch === branch);
    const logs = lastRows(shownLogs(folders, await store.goneIds()).filter(isNamed), args.count("limit"));
    if (args.has("json")) return print(logs.map((log) => jsonLine(logJson(log))).join(""));
    const table = renderTable<Log>([
      { header: "FILE", cell: ({ name }) => name },
      { header: "STAGE", cell: ({ stage }) => maskSecrets(stage) || "-", maxWidth: 20 },
      { header: "SUMMARY", cell: ({ tldr }) => maskSecrets(tldr) || "-", maxWidth: SUMMARY_WIDTH },
    ], logs);
    await page(table + footer([`${logs.length > 0 ? "in" : "no logs in"} ${cleanLine(withTilde(folders.home))}`]));
  },
};

/** A log as masked JSON. Its sections list only the items that are not closed. */
export function logJson(
  { name, path, number, branch, gitBranch, head: commit = "0", date, stage, tldr, fields, sections, sessions }: Log,
): JsonObject {
  const lists = [
    ...FRONT_LISTS.map((list) => [list, listOf(fields.get(list)).map(maskSecrets)]),
    ...SECTIONS.map((section) => [section, standing(sections[section]).map(maskSecrets)]),
  ];
  const head = { file: name, path, session: number, branch, date, stage: maskSecrets(stage), tldr: maskSecrets(tldr) };
  const place = { git_branch: gitBranch ?? null, commit: commit === "0" ? null : commit };
  return { ...head, ...place, ...Object.fromEntries(lists), agent_sessions: sessions };
}
