import { query } from "../catalog.ts";
import type { Args } from "../cli/args.ts";
import type { Command } from "../cli/command.ts";
import { FILTER_FLAGS, filterOf, lastRows, patternOf } from "../cli/filters.ts";
import { UsageError, UserError } from "../errors.ts";
import { type Hit, search } from "../index/search.ts";
import type { Session } from "../index/sessions.ts";
import type { Pattern } from "../pattern.ts";
import { formatTime } from "../view/age.ts";
import { jsonLine } from "../view/clean.ts";
import { ageColumn, agentColumn, dirColumn, hashColumn, sessionJson, textWidth } from "../view/session_view.ts";
import { snippet } from "../view/snippet.ts";
import { footer, renderTable } from "../view/table.ts";
import { page, print } from "../view/terminal.ts";

const PLACES = ["prompts", "replies", "commands", "notes"] as const;
type Place = typeof PLACES[number];

const JSON_MATCH_WIDTH = 200;

export const command: Command = {
  operands: "WORD…",
  maxWords: Infinity,
  about: "Search the prompts that you typed. Every word must occur in one message; quote a phrase to keep it " +
    "together. Case and Unicode form do not matter. Each session appears once, with its earliest hit.",
  flags: [
    {
      name: "in",
      value: "PLACES",
      complete: PLACES,
      help: `where to search, separated by commas: ${PLACES.join(", ")}`,
    },
    { name: "all", short: "a", help: "search everywhere" },
    ...FILTER_FLAGS,
  ],
  async run(args) {
    const pattern = await patternOf(args);
    if (!pattern) throw new UsageError("give a word to search for; see --help");
    const places = placesOf(args);
    const limit = args.count("limit");
    const depth = places.includes("replies") || places.includes("commands") ? "everything" : "sessions";
    const all = await query({ depth }, (index) => search(index, pattern, places, filterOf(args, index)));

    const hint = args.has("all") ? "" : ` in ${places.join(", ")}; -a searches everywhere`;
    if (all.length === 0) throw new UserError(`nothing matches "${args.allWords.join(" ")}"${hint}`);
    const hits = lastRows(all, limit);
    if (args.has("reverse")) hits.reverse();
    if (args.has("json")) return print(hits.map((hit) => hitJson(hit, pattern)).join(""));
    await page(
      hitTable(hits, pattern) + footer([hits.length < all.length && `showing last ${hits.length} of ${all.length}`]),
    );
  },
};

function placesOf(args: Args): Place[] {
  if (args.has("all")) return [...PLACES];
  return [...new Set((args.text("in") ?? "prompts").split(","))].map((word) => {
    const place = PLACES.find((known) => known === word.trim());
    if (!place) throw new UsageError(`--in takes ${PLACES.join(", ")}, not "${word}"`);
    return place;
  });
}

function hitJson({ session, text, count, time }: Hit, pattern: Pattern): string {
  const match = snippet(text, pattern, JSON_MATCH_WIDTH);
  return jsonLine(Object.assign(sessionJson(session), { match, matches: count, matched_at: formatTime(time) }));
}

function hitTable(hits: Hit[], pattern: Pattern): string {
  const sessionOf = ({ session }: Hit): Session => session;
  const match = ({ text, count }: Hit, width: number): string => {
    const more = count > 1 ? ` (+${count - 1} more)` : "";
    return snippet(text, pattern, Math.max(width - more.length, Math.ceil(width / 2))) + more;
  };
  return renderTable<Hit>([
    hashColumn(sessionOf),
    ...hits.some(({ session }) => session.tool !== hits[0].session.tool) ? [agentColumn(sessionOf)] : [],
    dirColumn(({ session }: Hit) => session.dir),
    { header: "MATCH", cell: match, maxWidth: textWidth(), fitsItself: true },
    ageColumn(({ time }: Hit) => time),
  ], hits);
}
