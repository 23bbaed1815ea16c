// What was done after an error occurred before, and whether it helped.
import { hasFailed } from "../agents/events.ts";
import { runsXmarks } from "../core/own_commands.ts";
import { oneLine, plural } from "../core/text.ts";
import { Conversations } from "../store/conversations.ts";
import type { Filter, Match, Step } from "../store/types.ts";
import { Answer, barred, outcomeOf, quoted, sessionHeading, UNDONE } from "./answer.ts";
import { matchesInScope } from "./matches.ts";
import type { Input, Request } from "./request.ts";
import { numberedStep } from "./steps.ts";

const USUAL_LIMIT = 4;
const MOST_SESSIONS = 50;
/** An error whose score is less than this fraction of the best is taken to be a different error. */
const LEAST_SHARE = 0.5;
/** How many steps after a failure are searched for a success, and how many of them are shown. */
const [STEPS_SEARCHED, STEPS_SHOWN] = [200, 6];
const [ERROR_LENGTH, STEP_LENGTH] = [400, 220];

type Numbered = Step & { number: number };

export async function afterError(request: Request, error: string, filter: Filter, remark?: string): Promise<string> {
  const { scope, spell, input: { skip = 0, limit = USUAL_LIMIT } } = request;
  const end = Math.min(skip + limit, MOST_SESSIONS);
  // The quotes in an error message are not meant as phrases.
  const query = { ...filter, text: error.replace(/["“”]/g, " "), places: ["output" as const], limit: end + 1 };
  const { matches: all, withheld } = await matchesInScope(request, query);
  const matches = all.filter(({ score, passages }) => passages.length > 0 && score >= LEAST_SHARE * all[0].score);

  const answer = new Answer();
  let [next, reading]: [number, Input?] = [skip];
  for (const match of matches.slice(skip, end)) {
    const { session, passages: [{ command = "", text, undone }] } = match;
    const [failure, ...later] = await stepsFromHit(request, match);
    const facts = [failure && `step ${failure.number}`, "command", failure && outcomeOf(failure), undone && UNDONE];
    const lines = [
      sessionHeading(session, scope.isCalling(session)),
      `[${facts.filter(Boolean).join(", ")}]`,
      barred(`$ ${command}`, STEP_LENGTH),
      barred(text, ERROR_LENGTH),
      ...failure ? sequel(failure, later) : [],
    ];
    if (!answer.add(`\n${lines.join("\n")}`)) break;
    reading ??= { session: session.hash, at: failure?.number, output: true, diffs: true };
    next++;
  }
  return answer.finish([
    remark,
    next > skip
      ? "The closest error is first; check that it is the same."
      : `No ${skip ? "further " : ""}command printed an error like ${quoted(error, 60)}.`,
    withheld,
    next < Math.min(matches.length, MOST_SESSIONS) && `More: repeat this call with skip ${next}.`,
    reading && `To see what was changed: ${spell("read", reading)}`,
  ]);
}

/** The step that printed the error, and the later steps that were not undone. Empty if only a hook saw the command. */
async function stepsFromHit({ store }: Request, { session, passages: [hit] }: Match): Promise<Numbered[]> {
  const marks = await store.part(Conversations).outline(session, { withUndone: true });
  const start = marks.findIndex(({ id }) => id === hit.id);
  if (start < 0) return [];
  const chosen = marks.slice(start, start + STEPS_SEARCHED);
  const numbers = new Map(chosen.map(({ id }, index) => [id, start + index + 1]));
  const standing = chosen.filter(({ id, undone }) => id === hit.id || !undone);
  const steps = await Array.fromAsync(store.part(Conversations).detailed(session, standing, {}));
  return steps.filter(({ kind, text }) => kind !== "command" || !runsXmarks(text))
    .map((step) => ({ ...step, number: numbers.get(step.id)! }));
}

/** Describes the steps up to the command's next success, or else those right after the failure. */
function sequel(failure: Numbered, later: Numbered[]): string[] {
  const isRerun = ({ kind, text }: Step): boolean => kind === "command" && oneLine(text) === oneLine(failure.text);
  // A pipe can hide a failure, so a rerun that prints errors again is no success.
  const success = later.findIndex((step) =>
    isRerun(step) && step.status === "completed" && (hasFailed(failure) ? step.errors !== failure.errors : !step.errors)
  );
  if (success < 0) {
    const verdict = later.length === 0
      ? "Nothing followed in that session."
      : `The same command did not succeed in the ${plural(later.length, "step")} that followed. They began:`;
    return [verdict, ...later.slice(0, STEPS_SHOWN).map(shortEntry)];
  }
  const deeds = later.slice(0, success).filter((step) => step.kind !== "reply" && !isRerun(step));
  const unshown = deeds.length > STEPS_SHOWN ? `, after ${plural(deeds.length - STEPS_SHOWN, "other step")}` : "";
  const comment = later[success + 1]?.kind === "reply" ? [later[success + 1]] : [];
  return [
    `The same command succeeded at step ${later[success].number}. ` +
    (deeds.length > 0 ? `In between${unshown}:` : "Nothing was run or edited in between."),
    ...[...deeds.slice(-STEPS_SHOWN), ...comment].map(shortEntry),
  ];
}

function shortEntry(step: Numbered): string {
  const { number, label, text } = numberedStep(step, step.number);
  return `[step ${number}, ${label}]\n${barred(text, STEP_LENGTH)}`;
}
