import { UsageError, UserError } from "../../../core/errors.ts";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import type { Log } from "../../../handoff/logs.ts";
import { type Section, SECTIONS } from "../../../handoff/plain_text.ts";
import { readWork } from "../../../handoff/work.ts";
import type { Command } from "../../command.ts";
import { cleanBlock, jsonLine } from "../../view/clean.ts";
import { page, print } from "../../view/terminal.ts";
import { BRANCH_FLAG, draftHere } from "./here.ts";
import { logJson } from "./list.ts";

const HEADINGS: Record<Section, string> = {
  done: "Done",
  plan: "Approved plan",
  decisions: "Decisions",
  pivots: "Changes of course",
  open: "Open questions",
  blockers: "Blockers",
  todos: "To-dos",
  files: "Files",
};
const TAG = new RegExp(`(?<!\`)<(/?)(${SECTIONS.join("|")})>\\n?`, "g");

export const show: Command = {
  operands: "[N]",
  maxWords: 1,
  about: "Print this branch's last log, or the one with the number N. A file name from xmarks log list works too.",
  flags: [BRANCH_FLAG, { name: "json", help: "print it as one JSON object" }],
  async run(args, store) {
    const [wanted] = args.allWords;
    if (wanted !== undefined && !/^\d+$|\.md$/.test(wanted)) {
      throw new UsageError(`"${wanted}" is neither a log's number nor its file name; xmarks log list shows them`);
    }
    const { folders, line, branch } = await draftHere(args.text("branch"));
    const works = readWork(folders, { gone: await store.goneIds(), withTracked: true, own: line });
    const log = wanted?.endsWith(".md")
      ? works.flatMap(({ logs }) => logs).find(({ name, path }) => [name, path].includes(wanted.normalize()))
      : works[0].logs.findLast(({ number }) => number === Number(wanted ?? number));
    if (!log) {
      throw new UserError(`branch ${branch.exact} has no log ${wanted ?? "yet"}; xmarks log list shows all logs`);
    }
    if (args.has("json")) print(jsonLine(logJson(log)));
    else await page(cleanBlock(maskSecrets(readable(log))));
  },
};

/** The whole body, also what was added by hand, with headings in place of its tags. */
function readable({ path, number, date, branch, gitBranch = branch, head = "0", stage, tldr, body }: Log): string {
  const facts = [`Log ${number} of ${gitBranch}`, date, stage, head !== "0" && `at ${head.slice(0, 7)}`];
  const text = body.replace(/^# Session .*/m, "").replace(/<(\w+)>\s*<\/\1>/g, "")
    .replace(TAG, (_, isClosing, name: Section) => isClosing ? "\n" : `\n## ${HEADINGS[name]}\n`);
  const whole = `# ${facts.filter(Boolean).join(", ")}\n${path}\nSummary: ${tldr}\n\n${text.trim()}\n`;
  return whole.replace(/\n{3,}/g, "\n\n");
}
