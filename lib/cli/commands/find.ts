import { UsageError, UserError } from "../../core/errors.ts";
import { sessionKey } from "../../core/session.ts";
import type { Store } from "../../store/store.ts";
import { type Filter, type Hit, RANKED_PLACES, type RankedPlace } from "../../store/types.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { FILTER_FLAGS, filterOf, patternOf } from "../filters.ts";
import { bestForWords } from "../ranking.ts";
import { correctionRemark, matchDetails, matchTable } from "../view/match_view.ts";
import { capRemark, footer } from "../view/table.ts";
import { bold, isOnTerminal, page, print, tell, terminalSize } from "../view/terminal.ts";
import { truncate } from "../view/width.ts";
import type * as Json from "./find/json.ts";
import { hitTable, literalHits } from "./find/literal.ts";

const SHOWN = 20;
const PASSAGES_OF_LONG = 3;
const ECHOED_WIDTH = 100;
/** Sessions that nobody asked for must be nearly as good as the best, and must not push the literal hits off the screen. */
const RELATED_SHARE = 0.35;
const FEWEST_RELATED = 5;
const ROWS_AROUND_TABLES = 8;
/** No index has the whole of these, so `-a` leaves them out. */
const SLOW_PLACES: RankedPlace[] = ["output", "edits"];

export const command: Command = {
  operands: "WORD…",
  maxWords: Infinity,
  about: "Search the prompts that you typed. Every word must occur in one message; quote a phrase to keep it " +
    "together. Case and Unicode form do not matter. Each session appears once, with its earliest hit. On a terminal, " +
    "related sessions follow. With -b, describe the session as you remember it, in keywords or a question.",
  flags: [
    { name: "best", short: "b", help: `the ${SHOWN} sessions that match best, allowing for typos and word forms` },
    { name: "long", short: "l", help: "like -b, with several passages of each session" },
    {
      name: "in",
      value: "PLACES",
      complete: RANKED_PLACES,
      help: `where to search, separated by commas: ${RANKED_PLACES.join(", ")}`,
    },
    { name: "all", short: "a", help: `search everywhere but in ${SLOW_PLACES.join(" and ")}` },
    ...FILTER_FLAGS,
  ],
  async run(args, store) {
    if (!args.allWords.some((word) => word !== "")) throw new UsageError("give a word to search for; see --help");
    return args.has("best") || args.has("long") ? await findBest(args, store) : await findLiterally(args, store);
  },
};

/** JSON tells which sessions are open. The tables do not, and start sooner without that code. */
function loadJson(): Promise<typeof Json> {
  return import("lib/cli/commands/find/json.ts");
}

async function findBest(args: Args, store: Store): Promise<void> {
  if (args.has("regex")) throw new UsageError("a ranked search takes words; use either -E or -b");
  const [isLong, limit] = [args.has("long"), args.count("limit") ?? SHOWN];
  if (limit === 0) throw new UsageError("--limit takes a number of sessions, 1 or more");
  const filter = await filterOf(args, store);
  const ranked = await bestForWords(store, args.allWords, {
    ...filter,
    places: args.has("all") ? undefined : namedPlaces(args),
    limit,
    passages: isLong ? PASSAGES_OF_LONG : 1,
  });
  if (ranked.matches.length === 0) {
    const among = args.has("in") || Object.values(filter).some(Boolean) ? " within these filters" : "";
    throw new UserError(`nothing${among} is related to: ${truncate(args.allWords.join(" "), ECHOED_WIDTH)}`);
  }
  if (args.has("reverse")) ranked.matches.reverse();
  const remark = correctionRemark(ranked);
  if (args.has("json")) {
    print((await loadJson()).matchesJson(store, ranked.matches, isLong));
    return remark ? tell(`xf: ${remark}`) : undefined;
  }
  const details = isLong && ranked.matches.map((match) => matchDetails(match, ranked.words)).join("\n");
  await page(footer([remark]) + (details || matchTable(store, ranked)));
}

async function findLiterally(args: Args, store: Store): Promise<number | void> {
  const pattern = (await patternOf(args))!;
  const named = namedPlaces(args);
  const places = args.has("all")
    ? RANKED_PLACES.filter((place) => !SLOW_PLACES.includes(place) || named?.includes(place))
    : named ?? ["prompts"];
  // Scripts, and people who say where to look, get exactly what they ask for.
  const isHelpful = isOnTerminal() && !["json", "regex", "in", "all"].some((flag) => args.has(flag));
  const limit = args.count("limit") ?? (isHelpful ? SHOWN : undefined);
  const filter = await filterOf(args, store);
  const { hits, total } = await literalHits(store, pattern, places, { ...filter, limit });
  if (args.has("reverse")) hits.reverse();
  const capNote = footer([capRemark(hits.length, total, isHelpful ? "-n N for more, -b for the best" : undefined)]);

  const related = isHelpful && hits.length < limit! ? await relatedTable(args, store, filter, hits, limit!) : "";
  if (related) {
    const start = total > 0 ? `${hitTable(store, hits, pattern)}\n` : "No prompt has those words. ";
    await page(start + related);
    return total > 0 ? 0 : 1;
  }
  if (total === 0) throw new UserError(`nothing matches "${args.allWords.join(" ")}"${hintFor(args, places)}`);
  if (args.has("json")) print(await (await loadJson()).hitsJson(store, hits, pattern));
  else await page(hitTable(store, hits, pattern) + capNote);
}

/** The best sessions that are not among the hits, under a label. Empty if there are none. */
async function relatedTable(args: Args, store: Store, filter: Filter, hits: Hit[], limit: number): Promise<string> {
  const ranked = await bestForWords(store, args.allWords, { ...filter, limit });
  const shown = new Set(hits.map(({ session }) => sessionKey(session)));
  const room = Math.max(FEWEST_RELATED, Math.floor((terminalSize().rows - hits.length - ROWS_AROUND_TABLES) / 2));
  const matches = ranked.matches
    .filter(({ session, score }) => !shown.has(sessionKey(session)) && score >= RELATED_SHARE * ranked.matches[0].score)
    .slice(0, Math.min(room, limit - hits.length));
  if (matches.length === 0) return "";
  return `${bold("Related:")}\n${matchTable(store, { ...ranked, matches })}${footer([correctionRemark(ranked)])}`;
}

function hintFor(args: Args, places: RankedPlace[]): string {
  return args.has("all") ? "" : ` in ${places.join(", ")}; -a searches everywhere`;
}

function namedPlaces(args: Args): RankedPlace[] | undefined {
  const words = args.text("in")?.split(",");
  return words && [...new Set(words)].map((word) => {
    const place = RANKED_PLACES.find((known) => known === word.trim());
    if (!place) throw new UsageError(`--in takes ${RANKED_PLACES.join(", ")}, not "${word}"`);
    return place;
  });
}
