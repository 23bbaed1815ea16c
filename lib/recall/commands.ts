import { hasFailed } from "../agents/events.ts";
import { runsXmarks } from "../core/own_commands.ts";
import { withTilde } from "../core/paths.ts";
import { literalPattern } from "../core/pattern.ts";
import { formatLocal } from "../core/time.ts";
import { Commands } from "../store/commands.ts";
import type { Filter, Run } from "../store/types.ts";
import { afterError } from "./after_error.ts";
import { Answer, barred, hashOf, outcomeOf, quoted, UNDONE } from "./answer.ts";
import { filterOf, type Input, type Request, stepNumbers } from "./request.ts";
import { withheldNote } from "./scope.ts";

const USUAL_LIMIT = 12;
/** Only this many of the newest runs are grouped and counted. */
const MOST_RUNS = 200;
const [COMMAND_LENGTH, ERROR_LENGTH] = [400, 300];

export async function commands(request: Request): Promise<string> {
  const { store, scope, input, spell } = request;
  const { skip = 0, limit = USUAL_LIMIT } = input;
  const filter = await filterOf(request);
  if (input.error) return await afterError(request, [input.error, input.query].join(" ").trim(), filter);

  const { runs, isCut } = await runsOf(request, { ...filter, ...scope.inside });
  const withheld = scope.withholds && !filter.keys ? await runsOf(request, { ...filter, ...scope.outside }) : undefined;
  // If no command has these words, they may come from an error message.
  if (input.query && runs.length === 0 && !withheld?.runs.length) {
    return await afterError(request, input.query, filter, "No command has all of these words.");
  }
  const groups = [...Map.groupBy(runs, ({ command }) => command).values()];
  // A command that ran again and again must not hide the earlier ones.
  if (isCut && groups.length <= skip + limit) {
    const distinct = await runsOf(request, { ...filter, ...scope.inside }, true);
    const seen = new Set(runs.map(({ command }) => command));
    groups.push(...distinct.runs.filter(({ command }) => !seen.has(command)).map((run) => [run]));
  }
  const answer = new Answer();
  const numbersBySession = new Map<string, Map<number | undefined, number>>();
  let [next, reading]: [number, Input?] = [skip];
  for (const group of groups.slice(skip, skip + limit)) {
    const { key, session, id } = group[0];
    if (!numbersBySession.has(key)) numbersBySession.set(key, await stepNumbers(store, session));
    const at = numbersBySession.get(key)!.get(id);
    if (!answer.add(groupEntry(group, at))) break;
    reading ??= { session: session.hash, at, output: true };
    next++;
  }
  return answer.finish([
    next > skip ? "The newest is first." : `No ${skip ? "further " : ""}command matches.`,
    isCut && `Only the last ${MOST_RUNS} runs are counted. Give until to reach earlier ones.`,
    withheld && withheldNote(withheld.runs.length, "command", withheld.isCut),
    next < groups.length && `More commands: repeat this call with skip ${next}.`,
    reading && `To see what one printed: ${spell("read", reading)}`,
    runs.some(hasFailed) && `To see what followed a failure: ${spell("commands", { error: "ITS MESSAGE" })}`,
  ]);
}

/** The matching runs, newest first, without calls of xmarks itself. */
async function runsOf(
  { store, input }: Request,
  filter: Filter,
  unique = false,
): Promise<{ runs: Run[]; isCut: boolean }> {
  const pattern = input.query ? literalPattern(input.query.trim().split(/\s+/)) : undefined;
  const outcome = input.failed ? "failed" : undefined;
  const { runs, total } = await store.part(Commands).find({ ...filter, pattern, outcome, unique, limit: MOST_RUNS });
  // The index searches unmasked text. Test again after masking, so that a match inside a secret is not revealed.
  const isVisible = pattern?.test(runs.map(({ command }) => command));
  const shown = runs.filter(({ command }, at) => (isVisible?.[at] ?? true) && !runsXmarks(command));
  return { runs: shown.reverse(), isCut: total > MOST_RUNS };
}

/** The last run of a command, and how its runs have ended. */
function groupEntry(group: Run[], step: number | undefined): string {
  const [last] = group;
  const dir = last.cwd ?? last.session.dir;
  const [succeeded, failed] = [group.filter(({ status }) => status === "completed"), group.filter(hasFailed)];
  const facts = [
    outcomeOf(last),
    formatLocal(last.time),
    `session ${hashOf(last.session)}`,
    step && `step ${step}`,
    dir && `in ${quoted(withTilde(dir))}`,
    last.undone && UNDONE,
  ].filter(Boolean).join(", ");
  const tally = group.length > 1
    ? `; of ${group.length} runs, ${succeeded.length} succeeded and ${failed.length} failed`
    : "";
  const errors = hasFailed(last) && last.errors ? `\n${barred(last.errors, ERROR_LENGTH)}` : "";
  return `[${facts}${tally}]\n${barred(`$ ${last.command}`, COMMAND_LENGTH)}${errors}`;
}
