import { fingerprint } from "../core/text.ts";
import { formatLocal } from "../core/time.ts";
import type { Place } from "./lines.ts";

/** One block of a draft: a commit, or without `sha`, a note. */
export interface Stub extends Place {
  /** `HH:MM`, local. */
  clock: string;
  subject: string;
  sha?: string;
  /** The earlier tool recorded no day. */
  time?: number;
  /** The id of the agent session that made it. */
  session?: string;
  /** The bullet that only repeats the subject is left out. */
  bullets: string[];
}

/** What a bullet can be marked as, in brackets at its start. */
export type Label = "decision" | "done" | "session" | "prompt" | "files";

const HEADER = /^## \[(\d\d?:\d\d)\] ?(.*)$/s;
const LABEL = /^\[(decision|done|session|prompt|files)\] */i;

export function newStub(place: Place, time: number, subject: string, rest: Partial<Stub>): Stub {
  return { clock: formatLocal(time).slice(-5), subject, ...place, time, bullets: [], ...rest };
}

/**
 * Parses a draft, also in the earlier tool's two layouts. Stubs that name no branch get `branch`, and text outside any
 * stub becomes a note.
 */
export function parseDraft(text: string, branch: string): Stub[] {
  const stubs: Stub[] = [];
  let open: Stub | undefined;
  for (const line of text.split("\n").map((raw) => raw.trim()).filter(Boolean)) {
    const header = HEADER.exec(line);
    if (header) stubs.push(open = parseHeader(header[1], header[2], branch));
    else if (line === "---") open = undefined;
    else {
      if (!open) stubs.push(open = { clock: "00:00", subject: "Note", branch, bullets: [] });
      const bullet = line.replace(/^[-*](?:\s+|$)/, "");
      if (bullet && !(open.sha && bullet === open.subject)) open.bullets.push(bullet);
    }
  }
  return stubs;
}

function parseHeader(clock: string, rest: string, branch: string): Stub {
  // The earlier tool did not escape subjects, so only the last HTML comment holds the fields.
  const [, subject = rest, comment = "", after = ""] = /^(.*)<!--(.*?)-->(.*)$/s.exec(rest) ?? [];
  const field = (name: string, shape: string): string | undefined =>
    new RegExp(`(?:^| )${name}:(${shape})(?: |$)`).exec(comment)?.[1];
  const sha = field("sha", "[0-9a-f]{4,64}");
  return {
    clock,
    subject: (subject.trim() + after).trim(),
    sha,
    anchor: sha ?? field("own_commit", "[0-9a-f]{4,64}"),
    gitBranch: field("git_branch", "\\S+")?.replaceAll("%3E", ">"),
    branchId: field("branch_id", "\\w+"),
    branch: field("branch", "\\S+")?.normalize() ?? branch,
    time: Date.parse(field("time", "\\S+") ?? "") || undefined,
    session: field("session", "\\S+"),
    bullets: [],
  };
}

export function formatDraft(stubs: Stub[]): string {
  return stubs.map(({ clock, subject, sha, branch, gitBranch, branchId, anchor, time, session, bullets }) => {
    // The id comes from the environment, so it is checked: a `-->` in it would end the HTML comment.
    const plainId = /^[\w.-]+$/.test(session ?? "") ? session : undefined;
    const fields = Object.entries({
      sha,
      branch,
      time: time && new Date(time).toISOString(),
      session: plainId,
      git_branch: gitBranch === branch ? undefined : gitBranch?.replaceAll(">", "%3E"),
      branch_id: branchId,
      own_commit: sha ? undefined : anchor?.slice(0, 12),
    }).flatMap(([name, value]) => value ? `${name}:${value}` : []);
    const lines = [...sha ? [subject] : [], ...bullets].map((bullet) => `- ${bullet}\n`);
    return `## [${clock}] ${subject} <!-- ${fields.join(" ")} -->\n${lines.join("")}---\n`;
  }).join("");
}

/** A key that identifies a stub, whichever file it is in. */
export function keyOf({ sha, clock, time, subject, bullets }: Stub): string {
  return sha ?? `note-${fingerprint(JSON.stringify([clock, time, subject, bullets])).toString(36)}`;
}

export function labelled(label: Label, text: string): string {
  return `[${label}] ${text}`;
}

/** The texts of the bullets with this label, or of those with none. */
export function bulletsOf({ bullets }: Stub, label?: Label): string[] {
  return bullets.filter((bullet) => LABEL.exec(bullet)?.[1].toLowerCase() === label)
    .map((bullet) => bullet.replace(LABEL, ""));
}

/** A commit's stub as one line, or a note's texts. */
export function describeStub(stub: Stub): string[] {
  const { sha, subject } = stub;
  const origin = [sha, ...bulletsOf(stub, "session").map((hash) => `session ${hash}`)].join(", ");
  const asked = bulletsOf(stub, "prompt").map((prompt) => `; asked: "${prompt}"`).join("");
  const title = sha ? [`${subject} (${origin})${asked}`] : subject === "Note" ? [] : [subject];
  return [...title, ...bulletsOf(stub), ...bulletsOf(stub, "done")];
}
