import { findAgent, requireAgent, surroundingAgents, surroundingIds } from "../../agents/registry.ts";
import { homeVariableText } from "../../agents/shared/homes.ts";
import { changeStar } from "../../archive/star.ts";
import { UserError } from "../../core/errors.ts";
import { asText } from "../../core/json.ts";
import { withTilde, workingDir } from "../../core/paths.ts";
import { type Session, sessionKey } from "../../core/session.ts";
import { isDeleted } from "../../marks/deletions.ts";
import { homeVariableFields, isSameTag, tagsOf, withNote, withTags } from "../../marks/rows.ts";
import type { Store } from "../../store/store.ts";
import { HASH_LENGTH } from "../../store/types.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { currentSession, deletedSessionsNamed, looksLikeHash, onlySession, sessionsHere } from "../resolve.ts";
import { typedTags } from "../tags.ts";
import { cleanLine } from "../view/clean.ts";
import { sessionAccount } from "../view/names.ts";
import { tagList } from "../view/session_view.ts";
import { say } from "../view/terminal.ts";

interface Target {
  session: Session;
  note: string;
}

export const command: Command = {
  operands: "[HASH] [NOTE…]",
  maxWords: Infinity,
  about:
    "Star a session, and keep a copy of it. With a note or a tag, this sets it; with neither, it toggles the star. " +
    "Inside a session (`! xs why it matters`) every word is note. " +
    "Outside, without a hash, it takes this directory's newest session.",
  flags: [
    { name: "tag", short: "t", value: "TAG", complete: "tag", help: "add this tag; repeat it for several" },
    { name: "untag", value: "TAG", complete: "tag", help: "remove this tag, and leave the star as it is" },
  ],
  async run(args, store) {
    const [added, removed] = [await typedTags(args, "tag", store), await typedTags(args, "untag", store)];
    const { session, note } = await targetOf(store, args);
    const lacking = removed.find((tag) => !session.tags?.some((own) => isSameTag(own, tag)));
    if (lacking) throw new UserError(`${session.hash} has no tag "${lacking}"; it has ${tagList(session) || "none"}`);
    if (removed.length > 0 && added.length === 0 && note === "") return await untag(store, session, removed);

    const isInside = surroundingIds().includes(session.id);
    const homeVariable = isInside ? homeVariableText(requireAgent(session.tool).homes) : undefined;
    let noteBefore: string | undefined;
    const row = await changeStar(store, session, (stored) => {
      noteBefore = asText(stored.note);
      const starred = note !== "" || added.length > 0 || stored.starred !== true || session.removedAt !== undefined;
      const changed = { ...stored, ...homeVariableFields(homeVariable, session.home), starred, deleted_at: undefined };
      return withNote(withTags(changed, added, removed), starred ? note || (noteBefore ?? null) : null);
    });
    if (!row) throw new UserError(`session ${session.hash} was deleted meanwhile`);

    const where = `[${session.tool}/${sessionAccount(session)}]  (${withTilde(session.dir ?? "-")})`;
    const line = row.starred ? `starred ${session.hash} → ${session.id}  ${where}` : `unstarred ${session.hash}`;
    const lost = noteBefore && noteBefore !== row.note
      ? `  (${row.note ? "replaced" : "cleared"} note: ${noteBefore})`
      : "";
    const tags = row.starred && row.tags ? `  ${tagList({ tags: tagsOf(row) })}` : "";
    say(cleanLine(line + tags + lost));
  },
};

async function untag(store: Store, session: Session, tags: string[]): Promise<void> {
  await store.changeRow(session, (stored) => withTags(stored, [], tags));
  say(cleanLine(`removed ${tagList({ tags })} from ${session.hash}`));
}

async function targetOf(store: Store, args: Args): Promise<Target> {
  const noteOf = (words: string[]): string => words.join(" ").trim();
  const [first = ""] = args.words;
  const agents = surroundingAgents();
  // An agent that tells its session leaves no doubt. In one that does not, a hash still counts.
  const named = agents.some(({ id }) => id) ? undefined : await sessionWithHash(store, first);
  if (named) return { session: named, note: noteOf(args.allWords.slice(1)) };

  for (const { agent, id } of agents) {
    if (id && isDeleted({ tool: agent.name, id })) await store.undelete({ tool: agent.name, id });
  }
  const current = await currentSession(store);
  const here = current ? [current] : await sessionsHere(store);
  const session = here.findLast(({ headless }) => !headless) ?? here.at(-1);
  if (!session) throw new UserError(`no session ran in ${withTilde(workingDir())}; give a hash from xl`);
  return { session, note: noteOf(args.allWords) };
}

/** Also a session that was deleted, which the star then brings back. Undefined if the word is the start of a note. */
async function sessionWithHash(store: Store, word: string): Promise<Session | undefined> {
  const lookUp = async (removed: boolean): Promise<Session[]> =>
    // An old bookmark name is likelier the first word of a note.
    (await store.sessionsNamed(word, { removed })).filter((session) =>
      [session.hash, sessionKey(session)].includes(word) || session.id.startsWith(word) || session.id.endsWith(word)
    );
  let found = word.length < HASH_LENGTH ? [] : await lookUp(false);
  if (found.length === 0 && word.length >= HASH_LENGTH) {
    const deleted = deletedSessionsNamed(word);
    if (deleted.length > 1) {
      throw new UserError(`"${word}" matches several deleted sessions: ${deleted.map(({ id }) => id).join(", ")}`);
    }
    if (deleted.length > 0) await store.undelete(deleted[0]);
    found = await lookUp(deleted.length === 0);
  }
  if (found.length > 0) return onlySession(found, word);
  const [agent, id] = word.split(":");
  if (!looksLikeHash(id && findAgent(agent) ? id : word)) return undefined;
  const cause = word.length < HASH_LENGTH ? `a hash has ${HASH_LENGTH} characters or more` : "no session has it";
  throw new UserError(`"${word}" looks like a hash, but ${cause}; to start a note with it, use: xs -- ${word} …`);
}
