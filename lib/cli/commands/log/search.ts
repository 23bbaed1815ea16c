import { UsageError, UserError } from "../../../core/errors.ts";
import { basename } from "../../../core/paths.ts";
import { type LogMatch, searchFolders } from "../../../handoff/search.ts";
import type { Command } from "../../command.ts";
import { FILTER_FLAGS, lastRows, patternOf } from "../../filters.ts";
import { jsonLine } from "../../view/clean.ts";
import { snippet } from "../../view/snippet.ts";
import { capRemark, footer, renderTable } from "../../view/table.ts";
import { page, print } from "../../view/terminal.ts";
import { draftHere } from "./here.ts";
import { logJson, SUMMARY_WIDTH } from "./list.ts";

export const search: Command = {
  operands: "WORD…",
  maxWords: Infinity,
  about: "Search this repository's logs and drafts. Every word must occur in one log. " +
    "xf --in logs searches all repositories.",
  flags: FILTER_FLAGS.filter(({ name }) => ["regex", "limit", "json"].includes(name)),
  async run(args, store) {
    const pattern = await patternOf(args);
    if (!pattern) throw new UsageError("give a word to search for; see xmarks log search --help");
    const all = searchFolders((await draftHere()).folders, pattern, await store.goneIds());
    if (all.length === 0) throw new UserError(`no log matches "${args.allWords.join(" ")}"`);
    const matches = lastRows(all, args.count("limit"));
    const excerpt = ({ text }: LogMatch, width: number): string => snippet(itemsApart(text), pattern, width);
    if (args.has("json")) {
      return print(
        matches.map((match) => {
          const { log, path, branch } = match;
          const found = log ? logJson(log) : { file: basename(path), path, branch };
          return jsonLine({ ...found, match: excerpt(match, 2 * SUMMARY_WIDTH) });
        }).join(""),
      );
    }
    const table = renderTable<LogMatch>([
      { header: "FILE", cell: ({ path }) => basename(path) },
      { header: "SUMMARY", cell: ({ title }) => title || "-", maxWidth: SUMMARY_WIDTH / 2 },
      { header: "MATCH", cell: excerpt, maxWidth: SUMMARY_WIDTH },
    ], matches);
    await page(table + footer([capRemark(matches.length, all.length)]));
  },
};

/** Joins lines with dots, since list items on one line would otherwise read as one sentence. */
function itemsApart(text: string): string {
  return text.split("\n").map((line) => line.trim()).filter(Boolean).join(" · ");
}
