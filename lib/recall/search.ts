import { formatLocal } from "../core/time.ts";
import type { Match, Passage, RankedPlace } from "../store/types.ts";
import { Answer, barred, quoted, sessionHeading, UNDONE } from "./answer.ts";
import { matchesInScope } from "./matches.ts";
import { filterOf, type Input, type Request, stepNumbers } from "./request.ts";

const USUAL_LIMIT = 6;
const MOST_SESSIONS = 200;
/** The best few sessions get more room, since one of them is usually the answer. */
const LEADING = { sessions: 2, passages: 2, length: 520 };
const TRAILING_LENGTH = 300;
/** A longer query is not repeated in the next call. */
const LONGEST_ECHO = 120;

const PLACE_NAMES: Record<RankedPlace, string> = {
  prompts: "user",
  replies: "agent",
  commands: "command",
  edits: "edited",
  output: "error output",
  notes: "about the session",
  logs: "handoff log",
};

export async function search(request: Request): Promise<string> {
  const { store, scope, input, spell } = request;
  const { skip = 0, limit = USUAL_LIMIT } = input;
  const end = Math.min(skip + limit, MOST_SESSIONS);
  const query = { ...await filterOf(request), text: input.query!, limit: end + 1, passages: LEADING.passages };
  const { matches, corrections, withheld } = await matchesInScope(request, query);

  const answer = new Answer();
  let [next, reading]: [number, Input?] = [skip];
  for (const match of matches.slice(skip, end)) {
    const { session } = match;
    const numbers = await stepNumbers(store, session);
    const isLeading = next - skip < LEADING.sessions;
    const passages = match.passages.slice(0, isLeading ? LEADING.passages : 1).map((passage) =>
      passageEntry(passage, numbers.get(passage.id), isLeading ? LEADING.length : TRAILING_LENGTH)
    );
    if (!answer.add(`\n${[sessionHeading(session, scope.isCalling(session)), ...passages].join("\n")}`)) break;
    if (numbers.size > 0) reading ??= readingOf(match, numbers, query.text);
    next++;
  }
  return answer.finish([
    next === skip && `No ${skip ? "further " : ""}session matches. Try other words, such as a file name or an error.`,
    withheld,
    reading && `To read around a hit: ${spell("read", reading)}`,
    next < Math.min(matches.length, MOST_SESSIONS) && `More sessions: repeat this search with skip ${next}.`,
    ...corrections.slice(0, 4).map(({ typed, used }) => `Took ${quoted(typed, 30)} for ${quoted(used, 30)}.`),
  ]);
}

function passageEntry(passage: Passage, step: number | undefined, length: number): string {
  const { place, time, text, focus, undone, command } = passage;
  const name = PLACE_NAMES[place] + (command ? ` of ${quoted(command)}` : "");
  const facts = [step && `step ${step}`, name, time > 0 && formatLocal(time), undone && UNDONE];
  const start = text.length > length && focus > length / 2 ? text.lastIndexOf(" ", focus - length / 4) + 1 : 0;
  return `[${facts.filter(Boolean).join(", ")}]\n${barred((start > 0 ? "..." : "") + text.slice(start), length)}`;
}

/** The call that shows the best hit. The query leads `read` to a hit that is deep inside a long step. */
function readingOf({ session, passages }: Match, numbers: Map<number | undefined, number>, query: string): Input {
  const hit = passages.find(({ id }) => numbers.has(id));
  return {
    session: session.hash,
    at: numbers.get(hit?.id),
    query: hit?.text.startsWith("...") && query.length <= LONGEST_ECHO ? query : undefined,
    output: hit?.place === "output" || undefined,
  };
}
