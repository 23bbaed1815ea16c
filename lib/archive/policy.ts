import type { Retention } from "../agents/agent.ts";
import { findAgent } from "../agents/registry.ts";
import { statOf } from "../core/files.ts";
import { isUnclear, setting } from "../core/settings.ts";
import { DAY } from "../core/time.ts";
import type { SessionInfo } from "../index/refresh/describe.ts";

const IDLE_DAYS = 14;

const retentions = new Map<string, Retention | undefined>();

function retentionOf(tool: string, home: string): Retention | undefined {
  const key = `${tool} ${home}`;
  if (!retentions.has(key)) retentions.set(key, findAgent(tool)?.keeping?.retention?.(home));
  return retentions.get(key);
}

/** Which sessions of this home are kept. Where someone wants sessions to expire, only a star overrules that. */
export function keepMode(tool: string, home: string): "all" | "starred" | "none" {
  if (!findAgent(tool)?.keeping) return "none";
  return setting("keep") ?? (isUnclear("keep") || retentionOf(tool, home)?.deliberate ? "starred" : "all");
}

/** After how many idle days an unstarred session is kept. Undefined if the agent never deletes one. */
export function idleDays(tool: string, home: string): number | undefined {
  const days = retentionOf(tool, home)?.days ?? Infinity;
  return days === Infinity ? undefined : Math.min(IDLE_DAYS, days / 2);
}

/** Agents expire a session by its file's time or by its last message, so the earlier one counts. */
export function idleSince({ transcript, updated = Date.now() }: SessionInfo): number {
  return Math.min(updated, statOf(transcript ?? "")?.mtime?.getTime() ?? updated);
}

/** Whether the session should have a copy even without a star. */
export function isNearExpiry(session: SessionInfo): boolean {
  const { tool, home, headless, prompts } = session;
  const days = idleDays(tool, home);
  if (headless || !prompts || days === undefined || keepMode(tool, home) !== "all") return false;
  return Date.now() - idleSince(session) >= days * DAY;
}

/** Whether the session's copy should be made, or brought up to date, now. */
export function isDue(session: SessionInfo): boolean {
  const mode = session.transcript ? keepMode(session.tool, session.home) : "none";
  if (session.starred) return mode !== "none";
  return mode === "all" && (session.kept || isNearExpiry(session));
}
