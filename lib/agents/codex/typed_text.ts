import { asArray, asObject, asText, parseObject } from "../../core/json.ts";

/** What the user put into a message. */
export interface Typed {
  text: string;
  /** Comments on a diff, a page or an earlier reply, which editors send before the text. */
  comments?: string;
  /** If the text is a plan, its heading. */
  gist?: string;
  form?: "answer" | "plan";
  approvesPlan?: boolean;
}

/** The elements in which Codex, its apps, hooks and editors put text of their own into a message. */
const ADDED_TAGS = [
  "user_instructions|environment_context|user_shell_command|user_action|skill|turn_aborted|hook_prompt|heartbeat",
  "subagent_notification|codex_internal_context|goal_context|recommended_plugins|in-app-browser-context",
  "page-comment-context|system[-_]instructions?|system-reminder|external_\\w+",
].join("|");
const ADDED_FIRST = new RegExp(String.raw`^(?:<(${ADDED_TAGS})(?: [^>\n]*)?>[^]*?</\1>\s*)+`);
/** Zed attaches a file's content, and the apps mark and describe each picture. */
const ATTACHMENT =
  /^<context ref="[^"\n]*">\n[^]*?\n<\/context>|<image name=[^>\n]*>(?:\s*<\/image>)?|<image>\s*<\/image>|^<\/?image>$|^The next image (?:shows|is untrusted) .*Comment \d.*$/gm;
const CONTEXT_START = /^(?:##? .*:\r?\n|<[a-z]+[-_][^>\n]*>|The attached pasted text file)/;
const REQUEST = /^## My request(?: for Codex)?:/m;
const PLAN_START = /^(?:PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below.*)\s*/;
/** The first line that says more than "Plan" or "Summary". */
const PLAN_HEADING = /^[#\s]*(?!(?:Plan|Summary|Context):?\s*$)([^#\s].*)/im;
/** Texts that Codex sends in the user's name, and the command that sends each. */
const EXPANSIONS: [RegExp, string][] = [
  [/^Generate a file named AGENTS\.md that serves as a contributor guide[^]*/, "/init"],
  [/^Review the current code changes \(staged, unstaged, and untracked files\) and provide prioritized.*$/, "/review"],
  [/^Review the code changes against the base branch '([^']*)'\. .*Provide prioritized.*$/, "/review $1"],
  [/^Review the code changes introduced by commit (\w+).*Provide prioritized.*$/, "/review $1"],
];

/** Takes apart a user message. `text` is empty if the user typed nothing. */
export function typedIn(message: string): Typed {
  const whole = message.trim();
  const answers = /^<send_user_message_question_reply>([^]*?)(?:<\/send_user_message_question_reply>|$)/.exec(whole);
  if (answers) return { text: fieldsIn(answers[1], "answer").join("\n"), form: "answer" };
  const spoken = /^<realtime_delegation>[^]*?<input>([^]*?)<\/input>/.exec(whole);
  if (spoken) return { text: spoken[1].trim() };

  const rest = whole.replace(ADDED_FIRST, "");
  if (/^# AGENTS\.md instructions\b/.test(rest)) return { text: "" };
  const request = CONTEXT_START.test(rest) || rest.startsWith("## My request") ? REQUEST.exec(rest) : null;
  const comments = request ? commentsIn(rest.slice(0, request.index)) : undefined;
  const text = rest.slice(request ? request.index + request[0].length : 0).replace(ATTACHMENT, "").trim();
  if (PLAN_START.test(text)) {
    const plan = text.replace(PLAN_START, "");
    return {
      text: plan || text,
      comments,
      gist: PLAN_HEADING.exec(plan)?.[1].trim(),
      form: "plan",
      approvesPlan: true,
    };
  }
  const expansion = EXPANSIONS.find(([pattern]) => pattern.test(text));
  return {
    text: expansion ? text.replace(...expansion) : text,
    comments,
    approvesPlan: text === "Implement the plan.",
  };
}

function commentsIn(context: string): string | undefined {
  const onChanges = context.split(/^## (?:User Comment|Comment|Requested annotation) \d+\r?$/m).slice(1)
    .map((section) => /^Comment:([^]*?)(?=^# .*:\r?$|^<[a-z]+-|(?![^]))/m.exec(section)?.[1].trim());
  const annotations = /<response-annotations>([^]*?)<\/response-annotations>/.exec(context)?.[1];
  return [...fieldsIn(annotations ?? "[]", "annotation"), ...onChanges].filter(Boolean).join("\n\n") || undefined;
}

/** One field of each object in a JSON list. */
function fieldsIn(list: string, field: string): string[] {
  return asArray(parseObject(`{"list":${list}}`)?.list).flatMap((item) => asText(asObject(item)[field]) ?? []);
}
