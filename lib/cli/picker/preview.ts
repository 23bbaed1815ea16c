import { withTilde } from "../../core/paths.ts";
import { literalPattern } from "../../core/pattern.ts";
import type { Session } from "../../core/session.ts";
import { clip, plural } from "../../core/text.ts";
import type { Store } from "../../store/store.ts";
import type { Said } from "../../store/types.ts";
import { cleanBlock, cleanLine } from "../view/clean.ts";
import { speakerLine } from "../view/conversation_view.ts";
import { highlight } from "../view/highlight.ts";
import { sessionAccount } from "../view/session_view.ts";
import { bold, dim, forTerminal } from "../view/terminal.ts";
import { truncate, wrap } from "../view/width.ts";

export interface Pane {
  columns: number;
  rows: number;
}

/** A message and the most lines that it gets, or a gap in the conversation. */
type Part = { said: Said; lines: number } | "gap";

const HITS = 5;
const LATEST = 4;
/** A lower pane has no room for the message before the hit. */
const ROWS_FOR_CONTEXT = 9;
const TALL_ROWS = 24;
const INDENT = "  ";
const CUT = "...";

/** The session in brief, then its conversation around the first hits, or else how it began and where it stopped. */
export async function preview(store: Store, session: Session, words: string[], pane: Pane): Promise<string> {
  const rest = await store.wordsToFind(session, words);
  const sought = rest.length > 0 ? rest : words;
  const hits = sought.length > 0 ? await store.conversations.messages(session, HITS, literalPattern(sought)) : [];
  const parts = await (hits.length > 0 ? aroundHits(store, hits, pane) : bothEnds(store, session, pane));
  const spacing = isTall(pane) ? [""] : [];
  const body = (): string[] =>
    parts.flatMap((part) =>
      part === "gap" ? [...spacing, dim(CUT)] : [
        ...spacing,
        speakerLine(part.said, session),
        ...passage(part.said.text, hits.includes(part.said) ? sought : [], pane.columns - INDENT.length, part.lines)
          .map((line) => INDENT + highlight(line, words)),
      ]
    );
  const isGone = !session.transcript && !session.kept;
  return forTerminal(() =>
    `${[...heading(session, pane), ...isGone ? [dim("The transcript is gone.")] : body()].join("\n")}\n`
  );
}

function heading(session: Session, { columns }: Pane): string[] {
  const { title = "-", dir = "-", branch, tool, prompts, headless } = session;
  const account = sessionAccount(session);
  const facts = [
    withTilde(dir) + (branch ? ` (${branch})` : ""),
    account === "default" ? tool : `${tool}/${account}`,
    prompts !== undefined && plural(prompts, "prompt"),
    headless && "scripted",
  ];
  return [
    bold(truncate(cleanLine(title), columns)),
    ...wrap(cleanLine(facts.filter(Boolean).join(", ")), columns).map(dim),
  ];
}

function isTall({ rows }: Pane): boolean {
  return rows >= TALL_ROWS;
}

/** The lines that a message gets when it is not the one that matters. */
function shortLines({ rows }: Pane): number {
  return Math.max(1, Math.floor(rows / 10));
}

async function aroundHits(store: Store, hits: Said[], pane: Pane): Promise<Part[]> {
  const parts: Part[] = [];
  const shown = new Set<number>();
  const add = (said: Said): void => {
    const hit = hits.find(({ id }) => id === said.id);
    if (!shown.has(said.id)) parts.push({ said: hit ?? said, lines: shortLines(pane) + (hit ? 3 : 0) });
    shown.add(said.id);
  };
  for (const [nth, hit] of hits.entries()) {
    const before = nth > 0 || pane.rows >= ROWS_FOR_CONTEXT ? await store.conversations.messagesBeside(hit, -1) : [];
    if (nth > 0 && !shown.has(before[0]?.id)) parts.push("gap");
    [...nth === 0 ? before : [], hit, ...await store.conversations.messagesBeside(hit, 1)].forEach(add);
  }
  return parts;
}

async function bothEnds(store: Store, session: Session, pane: Pane): Promise<Part[]> {
  const count = isTall(pane) ? LATEST : LATEST / 2;
  const latest = await store.conversations.messages(session, -count - 2);
  const parts = latest.length <= count + 1
    ? latest
    : [(await store.conversations.messages(session, 1))[0], undefined, ...latest.slice(2)];
  return parts.map((said) => said ? { said, lines: shortLines(pane) * (said === latest.at(-1) ? 8 : 1) } : "gap");
}

/** At most `count` lines of the text, from just before the first word's hit. */
function passage(original: string, words: string[], width: number, count: number): string[] {
  const text = original.normalize();
  const at = words.length > 0 ? Math.max(0, literalPattern(words).locate(text)) : 0;
  const from = at < width ? 0 : at - Math.floor(width / 2);
  const lead = text.slice(from, at).replace(from > 0 ? /^\S*\s+|^[\udc00-\udfff]/ : /^/, "");
  const end = clip(text.slice(at), (count + 1) * width * 4);
  // Lines before the hit are joined, so that many short ones cannot push it out of sight.
  const lines = wrap(cleanBlock((from > 0 ? CUT : "") + lead.replace(/\s+/g, " ") + end), width).filter((line) =>
    line.trim()
  );
  if (lines.length <= count && at + end.length === text.length) return lines;
  const kept = lines.slice(0, count);
  return [...kept.slice(0, -1), truncate(`${kept.at(-1) ?? ""} ${CUT}`, width)];
}
