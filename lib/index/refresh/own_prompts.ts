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
  const counted = files.map(({ id }) => index.value<number>(`SELECT count(*) ${own}`, ...idRange(id))!);
  const count = counted.reduce((sum, more) => sum + more, 0);
  if (count === 0) return withUndone ? { count } : ownPrompts(index, files, true);
  const earliest = (limit: number): Prompt[] =>
    files.map(({ id }) =>
      index.all<Prompt>(
        `SELECT time, coalesce(gist, text) text, form ${own} ORDER BY id LIMIT ?`,
        ...idRange(id),
        limit,
      )
    ).filter(({ length }) => length > 0).sort((a, b) => a[0].time - b[0].time).flat();
  const isTelling = ({ text, form }: Prompt): boolean =>
    form !== "answer" && !SAYS_NOTHING.test(text) && !ONLY_OPENS.test(text);
  const [first] = earliest(1);
  const opening = isTelling(first) ? first : earliest(PROMPTS_TRIED).find(isTelling) ?? first;
  const started = first.time || earliest(PROMPTS_TRIED).find(({ time }) => time)?.time;
  return { count, started, opening: opening.text };
}
