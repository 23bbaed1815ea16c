import { UserError } from "../core/errors.ts";
import { type Session, sessionKey } from "../core/session.ts";
import { plural } from "../core/text.ts";
import { Conversations } from "../store/conversations.ts";
import type { Passage, StepMark } from "../store/types.ts";
import { Answer, barred, hashOf, quoted, sessionHeading } from "./answer.ts";
import { matchesInScope } from "./matches.ts";
import type { Input, Request } from "./request.ts";
import { type NumberedStep, numberedStep, stepEntry } from "./steps.ts";

/** More steps than this never fit in one answer. */
const MOST_STEPS = 100;
/** How many characters a step may take: one before the hit, the hit itself, and one after it. */
const ROOM = { before: 400, hit: 2400, after: 1200 };
const STEPS_BEFORE = 2;
/** Room for a step's label and for the note that it was cut. */
const FRAME_LENGTH = 200;
/** How many characters of a long step are shown before the hit in it. */
const LEAD = 300;

export async function read(request: Request): Promise<string> {
  const { store, scope, input, spell } = request;
  const session = await scope.session(input.session!);
  const marks = await store.part(Conversations).outline(session, { withUndone: true });
  const hits = await hitsIn(request, session, marks);
  const at = input.from ? undefined : input.at ?? [...hits.keys()][0];
  const focus = input.from ?? at ?? 1;
  if (focus > Math.max(1, marks.length)) {
    throw new UserError(`session ${hashOf(session)} has only ${plural(marks.length, "step")}`);
  }
  // An undone step is shown only if the caller asks for it by its number.
  const first = at ? Math.max(1, at - STEPS_BEFORE) : focus;
  const isNamed = (number: number): boolean => number === (input.skip ? focus : at);
  const wanted = marks.filter(({ undone }, index) => index + 1 >= first && (!undone || isNamed(index + 1)));

  const answer = new Answer();
  answer.add(await headingOf(request, session, focus === 1 && !input.skip));
  let next: Input | undefined = wanted.length > MOST_STEPS
    ? { from: marks.indexOf(wanted[MOST_STEPS]) + 1 }
    : undefined;
  let isOpening = !at;
  for await (const step of stepsOf(request, session, marks, wanted.slice(0, MOST_STEPS))) {
    const isFocus = step.number === focus;
    const share = step.number < focus ? ROOM.before : isFocus ? ROOM.hit : ROOM.after;
    const room = isOpening || isFocus ? Math.min(isOpening ? Infinity : share, answer.room - FRAME_LENGTH) : share;
    const { entry, rest } = stepEntry(step, room, isFocus ? input.skip ?? startNear(hits.get(focus), step) : 0);
    const fits = answer.add(entry);
    if (!fits || (isOpening && rest)) {
      next = { from: step.number, skip: fits ? rest : undefined };
      break;
    }
    isOpening = false;
  }

  const call = (more: Input): string =>
    spell("read", { session: session.hash, ...more, output: input.output, diffs: input.diffs });
  const passed = marks.slice(first - 1, next ? next.from! - 1 : undefined);
  const undone = passed.filter((mark, index) => mark.undone && !isNamed(first + index)).length;
  const otherHits = [...hits.keys()].filter((number) => number !== focus);
  return answer.finish([
    marks.length === 0
      ? "Its conversation is not on this machine."
      : `The session has ${plural(marks.length, "step")}.`,
    undone > 0 && `Left out: ${plural(undone, "step")} that the user took back.`,
    input.query && hits.size === 0 && `No step matches ${quoted(input.query, 60)}.`,
    otherHits.length > 0 && `The query also matches at ${otherHits.join(", ")}.`,
    next ? `More: ${call(next)}` : marks.length > 0 && "That was its end.",
    next && marks.length - next.from! > 10 && `How it ended: ${call({ from: marks.length - 4 })}`,
    !input.output && passed.some(({ kind }) => kind === "command") && "Ask for output to see what commands printed.",
    !input.diffs && passed.some(({ kind }) => kind === "edit") && "Ask for diffs to see the edits.",
  ]);
}

async function* stepsOf(
  { store, input }: Request,
  session: Session,
  marks: StepMark[],
  chosen: StepMark[],
): AsyncGenerator<NumberedStep> {
  const numbers = new Map(marks.map(({ id }, index) => [id, index + 1]));
  const details = { output: input.output ? "shortened" as const : undefined, diffs: input.diffs };
  for await (const step of store.part(Conversations).detailed(session, chosen, details)) {
    yield numberedStep(step, numbers.get(step.id)!);
  }
}

/** The numbers of the steps that match the query, the best first, each with its passage. */
async function hitsIn(request: Request, session: Session, marks: StepMark[]): Promise<Map<number, Passage>> {
  const { query: text } = request.input;
  const hits = new Map<number, Passage>();
  if (!text) return hits;
  const { matches } = await matchesInScope(request, { text, keys: [sessionKey(session)], limit: 1, passages: 8 });
  const passages = matches[0]?.passages ?? [];
  for (const passage of passages.sort((a, b) => Number(a.undone ?? false) - Number(b.undone ?? false))) {
    const number = marks.findIndex(({ id }) => id === passage.id) + 1;
    if (number > 0 && !hits.has(number)) hits.set(number, passage);
  }
  return hits;
}

/** Where to start in a step so that the hit is shown. */
function startNear(hit: Passage | undefined, { text }: NumberedStep): number {
  const position = hit ? text.indexOf(hit.text.replace(/^\.\.\.|\.\.\.$/g, "")) : -1;
  return position < ROOM.hit / 2 ? 0 : position - LEAD + text.slice(position - LEAD, position).search(/(?<=\s)|$/);
}

async function headingOf({ store, scope }: Request, session: Session, isStart: boolean): Promise<string> {
  const origins = (await store.part(Conversations).originsOf(session)).slice(0, 3).map((origin) =>
    scope.has(origin) ? `It continues session ${hashOf(origin)}.` : "It continues a session that is withheld."
  );
  const summary = isStart && session.detail ? [`[summary]\n${barred(session.detail, 600)}`] : [];
  return [sessionHeading(session, scope.isCalling(session)), ...new Set(origins), ...summary].join("\n");
}
