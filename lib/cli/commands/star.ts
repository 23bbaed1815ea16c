import { exportedIds } from "../../agents/registry.ts";
import { followStar } from "../../archive/on_star.ts";
import { keepable } from "../../archive/present.ts";
import { UserError } from "../../core/errors.ts";
import { env, withTilde, workingDir } from "../../core/paths.ts";
import type { Index } from "../../index/db/database.ts";
import { HASH_LENGTH } from "../../index/db/schema.ts";
import { listSessions, type Session, sessionsNamed } from "../../index/query/sessions.ts";
import { stemOf } from "../../index/refresh/hashes.ts";
import { rowFor } from "../../index/session_row.ts";
import { deletedIds, setDeleted } from "../../marks/deletions.ts";
import { type SessionRow, updateRow, withSessionsLock } from "../../marks/rows.ts";
import { query } from "../../store/store.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { looksLikeHash } from "../looks_like_hash.ts";
import { currentSession, onlySession } from "../resolve.ts";
import { cleanLine } from "../view/clean.ts";
import { sessionAccount } from "../view/session_view.ts";
import { print } from "../view/terminal.ts";

interface Target {
  session: Session;
  note: string;
}

export const command: Command = {
  operands: "[HASH] [NOTE…]",
  maxWords: Infinity,
  complete: "hash",
  about:
    "Star a session, and keep a copy of it. With a note, this sets the note; without one, it toggles the star. Inside a session " +
    "(`! xs why it matters`) every word is note. Outside, without a hash, it takes this directory's newest session.",
  flags: [],
  async run(args) {
    const inside = exportedIds();
    const [first = ""] = args.words;
    await bringBack(inside, first);
    const depth = inside.length > 0 || looksLikeHash(first) ? "ids" : "sessions";
    const { session, note } = await query({ depth, about: [...inside, first] }, (index) => {
      const target = targetOf(index, args);
      return { ...target, session: keepable(index, target.session) };
    });

    let before: SessionRow | undefined;
    const row = await updateRow(session.id, (stored) => {
      before = stored;
      const starred = note !== "" || stored?.starred !== true;
      const homeSetting = inside.length > 0 ? { config_dir_set: session.homeWasSet } : {};
      return {
        ...stored ?? rowFor(session),
        ...homeSetting,
        starred,
        note: starred ? note || (stored?.note ?? null) : null,
      };
    });
    if (!row) throw new UserError(`session ${session.hash} was deleted meanwhile`);

    const where = `[${session.tool}/${sessionAccount(session)}]  (${withTilde(session.dir ?? "-")})`;
    const cleared = before?.note ? `  (cleared note: ${before.note})` : "";
    const line = row.starred
      ? `starred ${session.hash} → ${session.id}  ${where}`
      : `unstarred ${session.hash}${cleared}`;
    await followStar(session, row.starred === true);
    print(`${cleanLine(line)}\n`);
  },
};

/** A session that `xd` removed is in no listing, so it is looked for among the deleted ids. */
async function bringBack(inside: string[], word: string): Promise<void> {
  const isNamed = (id: string): boolean => word.length >= HASH_LENGTH && (id.startsWith(word) || id.endsWith(word));
  const ids = deletedIds().filter((id) => inside.length > 0 ? inside.includes(id) : isNamed(id));
  if (ids.length === 0) return;
  if (inside.length === 0) {
    const present = await query({ depth: "ids" }, (index) => sessionsNamed(index, word));
    if (present.length > 0) return;
    if (ids.length > 1) throw new UserError(`"${word}" matches several deleted sessions: ${ids.join(", ")}`);
  }
  await withSessionsLock(() => ids.forEach((id) => setDeleted(id, false)));
}

function targetOf(index: Index, args: Args): Target {
  const noteOf = (words: string[]): string => words.join(" ").trim();
  const current = currentSession(index);
  if (current) {
    const { agent, id } = current;
    const tool = agent.name;
    const unwritten = { id, tool, home: agent.activeHome(), hash: stemOf({ id, tool }), updated: Date.now() };
    const session = current.session ??
      { ...unwritten, dir: workingDir(), title: undefined, starred: false, headless: false, kept: false };
    const homeWasSet = agent.homeVariable === undefined ? undefined : env(agent.homeVariable) !== undefined;
    return { session: { ...session, homeWasSet }, note: noteOf(args.allWords) };
  }

  const [first = ""] = args.words;
  // An old bookmark name is likelier the first word of a note.
  const named = (first.length >= HASH_LENGTH ? sessionsNamed(index, first) : [])
    .filter(({ id }) => id.startsWith(first) || id.endsWith(first));
  if (named.length > 0) return { session: onlySession(named, first), note: noteOf(args.allWords.slice(1)) };
  if (looksLikeHash(first)) {
    const cause = first.length < HASH_LENGTH ? `a hash has ${HASH_LENGTH} characters or more` : "no session has it";
    throw new UserError(`"${first}" looks like a hash, but ${cause}; to start a note with it, use: xs -- ${first} …`);
  }

  const here = listSessions(index, { dirs: [workingDir()] }).filter(({ dir }) => dir === workingDir());
  const session = here.findLast(({ headless }) => !headless) ?? here.at(-1);
  if (!session) throw new UserError(`no session ran in ${withTilde(workingDir())}; give a hash from xl`);
  return { session, note: noteOf(args.allWords) };
}
