import type { Index } from "../db/database.ts";
import { idRange } from "../db/schema.ts";

export interface OwnPrompts {
  count: number;
  started?: number;
  /** The words that tell best what the session began with. */
  opening?: string;
}

interface Prompt {
  time: number;
  text: string;
  form: string | null;
}

const COLUMNS = "time, coalesce(gist, text) text, form";
const PROMPTS_TRIED = 8;
/** A slash command without a task, or pictures without words. */
const SAYS_NOTHING = /^(?:\/[\w:.-]+|(?:\[Image[^\]]*\]\s*)+)$/;
/** A greeting, a nudge, or what a client sends to wake the model. */
const ONLY_OPENS = new RegExp(
  "^(?:warm ?up|(?:please )?(?:continue|resume|proceed|go on|go ahead|keep going|carry on)" +
    "(?: from where (?:you|we) left off)?(?:,? please)?|(?:hi|hello|hey)(?: there| claude| codex)?|good morning|" +
    String
      .raw`ok(?:ay)?|yes|go|ping|test|hallo|hola|weiter|你好|继续|안녕(?:하세요)?|계속|こんにちは|続けて)[\s.!?。！]*$`,
  "i",
);

/** The prompts of these files that are not copies. Undone ones count only if there are no others. */
export function ownPrompts(index: Index, files: { id: number }[], withUndone: boolean = false): OwnPrompts {
  const own = `FROM prompts WHERE id BETWEEN ? AND ? AND duplicate ${withUndone ? "" : "+ undone"} = 0`;
  // Beside `min`, SQLite gives the other columns of the row that has the minimum.
  const firsts = files.map(({ id }) => ({
    ...index.get<Prompt & { count: number }>(`SELECT count(*) count, min(id), ${COLUMNS} ${own}`, ...idRange(id))!,
    file: id,
  })).filter(({ count }) => count > 0).sort((a, b) => a.time - b.time);
  const [first] = firsts;
  if (!first) return withUndone ? { count: 0 } : ownPrompts(index, files, true);
  const earliest = (): Prompt[] =>
    firsts.flatMap(({ file }) =>
      index.all<Prompt>(`SELECT ${COLUMNS} ${own} ORDER BY id LIMIT ${PROMPTS_TRIED}`, ...idRange(file))
    );
  return {
    count: firsts.reduce((sum, { count }) => sum + count, 0),
    started: first.time || earliest().find(({ time }) => time)?.time,
    opening: (isTelling(first) ? first : earliest().find(isTelling) ?? first).text,
  };
}

function isTelling({ text, form }: Prompt): boolean {
  return form !== "answer" && !SAYS_NOTHING.test(text) && !ONLY_OPENS.test(text);
}
