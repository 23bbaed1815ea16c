// What a session leaves for the next one, taken from its own words with no model call.
import type { Session } from "../core/session.ts";
import type { Step } from "../store/types.ts";
import { shortText } from "./plain_text.ts";

export interface Substance {
  /** The last reply that says something. */
  reply?: string;
  /** The lines of the plan that the user approved. */
  plan: string[];
  /** Each question with the user's answer. */
  answers: string[];
  /** What the user typed when refusing a tool or a plan. */
  corrections: string[];
  /** What is open on the agent's own list. */
  todos: string[];
}

const TEXT_LENGTH = 500;
const QUESTION_LENGTH = 200;
const PLAN_LINES = 15;
const ITEMS_KEPT = 12;
/** A clause that says only that the agent has heard, has finished, or is ready for more. */
const ACKNOWLEDGEMENT = new RegExp(
  String
    .raw`^(?:(?:all|it.s|that.s|it is) )?(?:done|set|good|ok(?:ay)?|sure(?: thing)?|yes|yep|right|alright|great|perfect|` +
    "got it|understood|noted|will do|sounds good|fixed|finished|completed?|ready|updated|no response requested|" +
    "(?:let me know|anything else|is there anything else).*|" +
    "erledigt|fertig|listo|hecho|fait|готово|好的|完成了?|已完成|完了(?:しました)?|了解(?:しました)?|네|완료(?:했습니다)?|알겠습니다|)$",
  "i",
);
const THANKS = /^\W*(?:\w+\W+){0,2}(?:thanks?|thx|ty|cheers|bye|danke|merci|gracias)\b|고마|감사|ありがと|谢谢/i;
const COURTESY =
  /^\W*(?:you(?:['’]re| are) (?:very |most )?welcome|(?:glad|happy) (?:to help|i could)|no problem|any ?time|my pleasure)\b/i;

/** `steps` are the session's, or those of its latest part. */
export function substanceOf({ approvedPlan, todos = [] }: Session, steps: Step[]): Substance {
  const kept = (texts: string[]): string[] => texts.slice(-ITEMS_KEPT).map((text) => shortText(text, TEXT_LENGTH));
  const plan = steps.findLast(({ form, time }) => form === "plan" && time === approvedPlan);
  return {
    reply: kept(substantialReply(steps))[0],
    plan: plan ? outline(plan.text).map((line) => shortText(line, TEXT_LENGTH)) : [],
    answers: kept(steps.flatMap((step, at) => step.form === "answer" ? answered(step, steps.slice(0, at)) : [])),
    corrections: kept(steps.filter(({ form }) => form === "correction").map(({ text }) => `The user said: ${text}`)),
    todos: kept(todos.slice(0, ITEMS_KEPT)),
  };
}

/** The last prompts that ask for something. */
export function requestsIn(steps: Step[]): string[] {
  return steps.filter((step) => step.kind === "prompt" && !step.form && !isThanks(step)).slice(-3)
    .map(({ text }) => shortText(text, TEXT_LENGTH));
}

function isThanks({ text }: Step): boolean {
  return text.length < 40 && THANKS.test(text);
}

/**
 * The last reply that ends a turn, as a list of at most one. A reply that says more than "done" is preferred, and
 * courtesies such as "you're welcome" are skipped.
 */
export function substantialReply(steps: Step[]): string[] {
  const turns: Step[][] = [];
  for (const step of steps) {
    if (turns.length === 0 || (step.kind === "prompt" && !step.form)) turns.push([]);
    turns.at(-1)!.push(step);
  }
  const replies = turns.flatMap((turn) => {
    const reply = turn.findLast(({ kind, form }) => kind === "reply" && !form)?.text;
    const hasWorked = turn.some(({ kind }) => kind === "edit" || kind === "command");
    const isCourtesy = !hasWorked && (isThanks(turn[0]) && turn[0].kind === "prompt" || COURTESY.test(reply ?? ""));
    return reply && !isCourtesy ? reply : [];
  });
  const telling = replies.filter((text) => !isAcknowledgement(text));
  return (telling.length > 0 ? telling : replies).slice(-1);
}

function isAcknowledgement(reply: string): boolean {
  return reply.split(/[.!?;:\n。！—]|,(?! (?:or|and|just) )/)
    .every((clause) => ACKNOWLEDGEMENT.test(clause.replace(/[^\p{L}\p{N}'’ ]/gu, "").trim()));
}

/** A plan's lines without its code and markup. Of a long one, the headings and outermost list items. */
function outline(plan: string): string[] {
  const lines = plan.replace(/^\s*```[^]*?^\s*```/gm, "").split("\n").filter((line) => /[\p{L}\p{N}]/u.test(line));
  const steps = lines.filter((line, at) => at === 0 || /^(?:#{3,}|[-*+]|\d+[.)]) /.test(line));
  const chosen = lines.length <= PLAN_LINES || steps.length < 3 ? lines : steps;
  const plain = chosen.map((line) => line.replace(/^\s*(?:#+|[-*+]|\d+[.)]) +(?:\[.\] )?/, ""));
  return plain.length > PLAN_LINES ? [...plain.slice(0, PLAN_LINES), "(The plan goes on in the session.)"] : plain;
}

/**
 * Pairs each question with the user's answer. The question step has a paragraph for each question, with its choices
 * below, and the answer step has a line for each.
 */
function answered({ text }: Step, before: Step[]): string[] {
  const dialog = before.findLast(({ form }) => form === "question" || form === "answer");
  const questions = dialog?.form === "question" ? dialog.text.split("\n\n").map((part) => part.split("\n- ")[0]) : [];
  const answers = text.split("\n");
  const pair = (question: string, answer: string): string =>
    `${shortText(question, QUESTION_LENGTH)} The user answered: ${answer}`.trim();
  return answers.length === questions.length
    ? answers.map((answer, at) => pair(questions[at], answer))
    : [pair(questions.join(" "), answers.join("; "))];
}
