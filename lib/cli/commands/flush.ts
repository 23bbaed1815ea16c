import { UsageError } from "../../core/errors.ts";
import { readAll, toText } from "../../core/files.ts";
import { asText, parseObject } from "../../core/json.ts";
import { withTilde } from "../../core/paths.ts";
import { type Session, sessionKey } from "../../core/session.ts";
import { plural } from "../../core/text.ts";
import { MAX_COMMAND_BYTES, type Skipped } from "../../shell_history/candidates.ts";
import { type FlushResult, flushSessions } from "../../shell_history/flush.ts";
import { findTarget, type Target } from "../../shell_history/target.ts";
import { Commands } from "../../store/commands.ts";
import type { Store } from "../../store/store.ts";
import type { Command } from "../command.ts";
import { currentSession, resolveSession } from "../resolve.ts";
import { cleanLine } from "../view/clean.ts";
import { say } from "../view/terminal.ts";

const MAX_PAYLOAD_BYTES = 16 * 1024 * 1024;

const REASONS: Record<keyof Skipped, string> = {
  present: "already there",
  secret: "with a secret",
  long: `over ${MAX_COMMAND_BYTES / 1024} KB`,
  typed: "typed by you",
  own: "of xmarks itself",
  notPosix: "for another kind of shell",
  filtered: "filtered",
  empty: "empty or not text",
  crowded: "over the agents' share or the history's size (--all lifts it)",
};

export const command: Command = {
  operands: "[HASH]",
  maxWords: 1,
  about: "Put a session's commands into your shell's history, as happens by itself when a session ends. " +
    "Without a session, take the current one, or else the session_id of a JSON object on stdin.",
  flags: [
    { name: "session", short: "s", value: "HASH", complete: "hash", help: "the session" },
    { name: "all", short: "a", help: "write every command, at the newest end and beyond the agents' share" },
  ],
  async run(args, store) {
    const word = args.text("session") ?? args.allWords[0];
    const named = word === undefined ? await currentSession(store) : await resolveSession(store, word);
    const sessions = named ? [named] : await sessionsOnStdin(store);
    // A hook is also called for sessions in which nothing happened.
    if (!named && (await store.part(Commands).find({ keys: sessions.map(sessionKey), limit: 0 })).total === 0) return;
    const target = findTarget(store.settings);
    say(report(target, await flushSessions(store, target, sessions, args.has("all") ? "all" : "requested")).trimEnd());
  },
};

async function sessionsOnStdin(store: Store): Promise<Session[]> {
  const payload = Deno.stdin.isTerminal() ? "" : toText(readAll(Deno.stdin, MAX_PAYLOAD_BYTES));
  const id = asText(parseObject(payload)?.session_id);
  if (!id) throw new UsageError("name a session with -s HASH; xl lists them");
  return (await store.sessionsNamed(id, { depth: "everything" })).filter((session) => session.id === id);
}

function report({ path, shell }: Target, { written, removed, skipped, backup }: FlushResult): string {
  const reasons = Object.entries(REASONS).flatMap(([reason, text]) => {
    const count = skipped[reason as keyof Skipped];
    return count > 0 ? `${count} ${text}` : [];
  });
  return [
    `wrote ${plural(written, "command")} to ${withTilde(path)} (${shell})`,
    reasons.length > 0 && `skipped ${reasons.join(", ")}`,
    removed > 0 && `removed ${plural(removed, "older agent command")} to make room`,
    backup && `the file as it was is kept in ${withTilde(backup)}`,
  ].map((line) => line ? `${cleanLine(line)}\n` : "").join("");
}
