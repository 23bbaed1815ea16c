import { exportedIds } from "../../agents/registry.ts";
import { UsageError } from "../../core/errors.ts";
import { readAll, toText } from "../../core/files.ts";
import { asText, parseObject } from "../../core/json.ts";
import { withTilde } from "../../core/paths.ts";
import { plural } from "../../core/text.ts";
import { listCommands } from "../../index/query/commands.ts";
import { MAX_COMMAND_BYTES, type Skipped } from "../../shell_history/candidates.ts";
import { flushCommands, type FlushResult } from "../../shell_history/flush.ts";
import { findTarget, type Target } from "../../shell_history/target.ts";
import { query } from "../../store/store.ts";
import type { Command } from "../command.ts";
import { currentSession, resolveSession } from "../resolve.ts";
import { cleanLine } from "../view/clean.ts";
import { print } from "../view/terminal.ts";

const MAX_PAYLOAD_BYTES = 16 * 1024 * 1024;

const REASONS: Record<keyof Skipped, string> = {
  present: "already there",
  secret: "with a secret",
  long: `over ${MAX_COMMAND_BYTES / 1024} KB`,
  typed: "typed by you",
  own: "of xmarks itself",
  filtered: "filtered",
  empty: "empty or not text",
  crowded: "over the agents' share or the history's size (--all lifts it)",
};

export const command: Command = {
  operands: "[HASH]",
  maxWords: 1,
  complete: "hash",
  about: "Put a session's commands into your shell's history, as happens by itself when a session ends. " +
    "Without a session, take the current one, or else the session_id of a JSON object on stdin.",
  flags: [
    { name: "session", short: "s", value: "HASH", complete: "hash", help: "the session" },
    { name: "all", short: "a", help: "write every command, at the newest end and beyond the agents' share" },
  ],
  async run(args) {
    const word = args.text("session") ?? args.allWords[0];
    const given = word === undefined && exportedIds().length === 0 ? idOnStdin() : undefined;
    const records = await query({ depth: "everything" }, (index) => {
      const id = word === undefined ? given ?? currentSession(index)!.id : resolveSession(index, word).id;
      return listCommands(index, { ids: [id] });
    });
    // A hook is also called for sessions in which nothing happened.
    if (given && records.length === 0) return;
    const target = findTarget();
    print(report(target, await flushCommands(target, records, args.has("all") ? "all" : "requested")));
  },
};

function idOnStdin(): string {
  const payload = Deno.stdin.isTerminal() ? "" : toText(readAll(Deno.stdin, MAX_PAYLOAD_BYTES));
  const id = asText(parseObject(payload)?.session_id);
  if (!id) throw new UsageError("name a session with -s HASH; xl lists them");
  return id;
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
