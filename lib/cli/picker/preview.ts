import { withTilde } from "../../core/paths.ts";
import { type Session, sessionKey } from "../../core/session.ts";
import { clip, plural } from "../../core/text.ts";
import { formatLocal } from "../../core/time.ts";
import { Conversations } from "../../store/conversations.ts";
import type { Store } from "../../store/store.ts";
import type { Passage, Said } from "../../store/types.ts";
import { cleanBlock, cleanLine } from "../view/clean.ts";
import { speakerLine } from "../view/conversation_view.ts";
import { highlight } from "../view/highlight.ts";
import { correctionRemark, passageLabel } from "../view/match_view.ts";
import { sessionAccount } from "../view/names.ts";
import { stateSentence, tagList, titleWithoutNote } from "../view/session_view.ts";
import { bold, cyan, dim, yellow } from "../view/terminal.ts";
import { truncate, wrap } from "../view/width.ts";
import { forFzf } from "./look.ts";
import { rankTyped } from "./search.ts";

export interface Pane {
  columns: number;
  rows: number;
}

/** A message or another passage, and the most lines that it gets; or a gap in the conversation. */
type Part = { passage: Passage; lines: number } | "gap";

const SPEAKERS: Partial<Record<Passage["place"], Said["kind"]>> = { prompts: "prompt", replies: "reply" };
const HITS = 5;
const LATEST = 4;
/** A pane with fewer rows has no room for the message before the hit. */
const ROWS_FOR_CONTEXT = 10;
const TALL_ROWS = 24;
const INDENT = "  ";
const CUT = "...";

/** The session in brief, then its best passages with their context, or else how it began and where it stopped. */
export async function preview(store: Store, session: Session, text: string, pane: Pane): Promise<string> {
  const ranked = text
    ? await rankTyped(store, { keys: [sessionKey(session)], text, limit: 1, passages: HITS })
    : undefined;
  const [words, correction] = [ranked?.words ?? [], ranked && correctionRemark(ranked)];
  // The heading shows the title and note already.
  const hits = ranked?.matches[0]?.passages.filter(({ place }) => place !== "notes") ?? [];
  const parts = await (hits.length > 0 ? aroundHits(store, hits, pane) : bothEnds(store, session, pane));
  const spacing = isTall(pane) ? [""] : [];
  const linesOf = (part: Part): string[] => {
    if (part === "gap") return [dim(CUT)];
    const lines = excerpt(part.passage.text, part.passage.focus, pane.columns - INDENT.length, part.lines);
    return [label(part.passage, session), ...lines.map((line) => INDENT + highlight(line, words))];
  };
  return forFzf(() => {
    const body = parts.flatMap((part) => [...spacing, ...linesOf(part)]);
    if (correction) body.unshift(dim(truncate(correction, pane.columns)));
    if (!session.transcript && !session.kept) body.push(dim("The transcript is gone."));
    return `${[...heading(store, session, words, pane), ...body].join("\n")}\n`;
  });
}

function heading(store: Store, session: Session, words: string[], pane: Pane): string[] {
  const { note, dir = "-", branch, tool, prompts, headless } = session;
  const account = sessionAccount(session);
  const facts = [
    withTilde(dir) + (branch ? ` (${branch})` : ""),
    account === "default" ? tool : `${tool}/${account}`,
    prompts !== undefined && plural(prompts, "prompt"),
    headless && "scripted",
  ];
  const [title, state] = [titleWithoutNote(store, session), stateSentence(store, session)];
  const marks = [note, tagList(session)].filter(Boolean).join(" ");
  const painted = (text: string | undefined, paint: (line: string) => string, most: number): string[] =>
    (text ? excerpt(cleanLine(text), 0, pane.columns, most) : []).map((line) => {
      const marked = highlight(line, words);
      return marked === line ? paint(line) : marked;
    });
  return [
    ...painted(title, bold, isTall(pane) ? 2 : 1),
    ...painted(marks, cyan, shortLines(pane) + 1),
    ...painted(facts.filter(Boolean).join(", "), dim, 3),
    ...painted(state, yellow, 1),
  ];
}

function label(passage: Passage, session: Session): string {
  const { place, time, undone } = passage;
  const kind = SPEAKERS[place];
  if (kind && !undone) return speakerLine({ kind, time }, session);
  return `${bold(passageLabel(passage))}  ${dim(time ? formatLocal(time) : "")}`;
}

function asPassage({ kind, ...said }: Said): Passage {
  return { ...said, place: kind === "prompt" ? "prompts" : "replies", focus: 0, words: [] };
}

function isTall({ rows }: Pane): boolean {
  return rows >= TALL_ROWS;
}

/** How many lines a message gets if it is only context. */
function shortLines({ rows }: Pane): number {
  return Math.max(1, Math.floor(rows / 10));
}

async function aroundHits(store: Store, hits: Passage[], pane: Pane): Promise<Part[]> {
  const parts: Part[] = [];
  const shown: Passage[] = [];
  const isSame = (one: Passage, other: Passage): boolean => one.id === other.id && one.place === other.place;
  const isShown = (passage: Passage): boolean => shown.some((other) => isSame(passage, other));
  const beside = async ({ place, id, time, text }: Passage, count: number): Promise<Passage[]> => {
    const kind = SPEAKERS[place];
    return kind && id
      ? (await store.part(Conversations).messagesBeside({ kind, id, time, text }, count)).map(asPassage)
      : [];
  };
  for (const [nth, hit] of hits.entries()) {
    if (isShown(hit)) continue;
    const before = nth > 0 || pane.rows >= ROWS_FOR_CONTEXT ? await beside(hit, -1) : [];
    if (nth > 0 && !(before[0] && isSame(before[0], shown.at(-1)!))) parts.push("gap");
    for (const passage of [...nth === 0 ? before : [], hit, ...await beside(hit, 1)].filter((each) => !isShown(each))) {
      const asHit = hits.find((other) => isSame(passage, other));
      parts.push({ passage: asHit ?? passage, lines: shortLines(pane) + (asHit ? 3 : 0) });
      shown.push(passage);
    }
  }
  return parts;
}

async function bothEnds(store: Store, session: Session, pane: Pane): Promise<Part[]> {
  const count = isTall(pane) ? LATEST : LATEST / 2;
  const latest = await store.part(Conversations).messages(session, -count - 2);
  const parts = latest.length <= count + 1
    ? latest
    : [(await store.part(Conversations).messages(session, 1))[0], undefined, ...latest.slice(2)];
  return parts.map((said) =>
    said ? { passage: asPassage(said), lines: shortLines(pane) * (said === latest.at(-1) ? 8 : 1) } : "gap"
  );
}

/** At most `count` lines of the text, from just before the place `at`. */
function excerpt(text: string, at: number, width: number, count: number): string[] {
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
