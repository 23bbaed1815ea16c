import type { Message } from "../events.ts";

export type Typed = Pick<Message, "text" | "gist" | "form">;

const SKILL = /^<system-notification>\n[^<]*<skill [^\n]*\n<name>(.*?)<\/name>[^]*<\/skill>\n<\/system-notification>/;
const CUSTOM_COMMAND = /^<system-notification>([^]*)<\/system-notification>$/;
/** What Droid adds stands on lines of its own, before or after the user's words. */
const REMINDER = /^<system-reminder>[^]*?<\/system-reminder>/gm;
const NOTIFICATION = /^<system-notification>[^]*?<\/system-notification>/gm;
const NOTICE = /^(?:Error: )?Request (?:cancelled|interrupted) by user$/;
const PLAN = /^Implement the following plan:\n+#* *(.*)/;
const PLAN_ADVICE = /\n\nIf you need specific details from the planning session .*$/;

/**
 * What the user typed, from a prompt as a hook or the transcript has it. A custom slash command is recorded only as its
 * expanded text, which looks like a notice of Droid's own unless the message `startsTurn`.
 */
export function typedIn(message: string, startsTurn: boolean): Typed | undefined {
  const sent = message.replace(REMINDER, "").trim();
  const skill = SKILL.exec(sent);
  const expanded = startsTurn ? CUSTOM_COMMAND.exec(sent)?.[1] : undefined;
  const words = skill ? `/${skill[1]} ${sent.slice(skill[0].length).trim()}` : expanded ?? sent;
  const text = words.replace(NOTIFICATION, "").trim();
  if (!text || NOTICE.test(text)) return undefined;
  const plan = PLAN.exec(text);
  return plan ? { text: text.replace(PLAN_ADVICE, ""), gist: plan[1], form: "plan" } : { text };
}
