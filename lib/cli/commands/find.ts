import { UsageError, UserError } from "../../core/errors.ts";
import { workingDirIfAny } from "../../core/paths.ts";
import type { Pattern } from "../../core/pattern.ts";
import { type Session, sessionKey } from "../../core/session.ts";
import { type LogHit, searchLogs } from "../../handoff/search.ts";
import type { Store } from "../../store/store.ts";
import type { Hit } from "../../store/types.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { FILTER_FLAGS, filterOf, patternOf } from "../filters.ts";
import { formatTime } from "../view/age.ts";
import { jsonLine } from "../view/clean.ts";
import { highlight } from "../view/highlight.ts";
import { ageColumn, agentColumn, dirColumn, hashColumn, sessionJson, textWidth } from "../view/session_view.ts";
import { snippet } from "../view/snippet.ts";
import { capRemark, footer, renderTable } from "../view/table.ts";
import { page, print } from "../view/terminal.ts";

const PLACES = ["prompts", "replies", "commands", "notes", "logs"] as const;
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
  async run(args, store) {
    const pattern = await patternOf(args);
    if (!pattern) throw new UsageError("give a word to search for; see --help");
    const places = placesOf(args);
    const limit = args.count("limit");
    const filter = await filterOf(args, store);
    const inLogs = places.includes("logs") ? await searchLogs(store, pattern, filter, workingDirIfAny()) : [];
    const { hits, total } = await store.search(pattern, places.filter((place) => place !== "logs"), {
      ...filter,
      limit,
      others: inLogs,
    });

    const hint = args.has("all") ? "" : ` in ${places.join(", ")}; -a searches everywhere`;
    if (total === 0) throw new UserError(`nothing matches "${args.allWords.join(" ")}"${hint}`);
    if (args.has("reverse")) hits.reverse();
    if (!args.has("json")) return await page(hitTable(store, hits, pattern) + footer([capRemark(hits.length, total)]));
    const sessions = await store.sessions({ keys: hits.map(({ session }) => sessionKey(session)), withUnlisted: true });
    const byKey = new Map(sessions.map((session) => [sessionKey(session), session]));
    print(hits.map((hit) => hitJson(store, hit, byKey, pattern)).join(""));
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

function hitJson(store: Store, hit: Hit | LogHit, sessions: Map<string, Session>, pattern: Pattern): string {
  const { text, count, time } = hit;
  const { session, log } = "log" in hit ? hit : { session: sessions.get(sessionKey(hit.session))!, log: undefined };
  const match = snippet(text, pattern, JSON_MATCH_WIDTH);
  const row = Object.assign(sessionJson(store, session), { match, matches: count, matched_at: formatTime(time), log });
  // A log whose session is unknown stands in for it.
  return jsonLine(session.id === log ? { ...row, session_id: null, hash: null, tool: null, account: null } : row);
}

function hitTable(store: Store, hits: Hit[], pattern: Pattern): string {
  const sessionOf = ({ session }: Hit): Hit["session"] => session;
  const match = ({ text, count }: Hit, width: number): string => {
    const more = count > 1 ? ` (+${count - 1} more)` : "";
    return snippet(text, pattern, Math.max(width - more.length, Math.ceil(width / 2))) + more;
  };
  const paint = (text: string): string => highlight(text, pattern.words ?? []);
  return renderTable<Hit>([
    hashColumn(sessionOf),
    ...hits.some(({ session }) => session.tool !== hits[0].session.tool) ? [agentColumn(sessionOf)] : [],
    dirColumn(({ session }: Hit) => session.dir),
    { header: "MATCH", cell: match, maxWidth: textWidth(store), paint },
    ageColumn(({ time }: Hit) => time),
  ], hits);
}
