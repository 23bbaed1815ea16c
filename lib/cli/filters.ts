import { requireAgent } from "../agents/registry.ts";
import { UsageError } from "../core/errors.ts";
import { absolute, realPath } from "../core/paths.ts";
import { literalPattern, type Pattern, regexPattern } from "../core/pattern.ts";
import { sessionKey } from "../core/session.ts";
import { WEEKDAYS } from "../core/time.ts";
import type { Store } from "../store/store.ts";
import type { Filter } from "../store/types.ts";
import type { Args } from "./args.ts";
import type { Flag } from "./command.ts";
import { resolveSession } from "./resolve.ts";
import { typedTags } from "./tags.ts";
import { sessionAccount } from "./view/names.ts";

const DAYS = ["today", "yesterday", ...WEEKDAYS];

/** The flags that `xl`, `xf`, `xj` and `xr` share. */
export const FILTER_FLAGS: Flag[] = [
  { name: "regex", short: "E", help: "read the pattern as a regular expression" },
  { name: "here", help: "only this repository with its worktrees, else this directory and below" },
  { name: "dir", value: "DIR", complete: "dir", help: "only DIR and below" },
  { name: "branch", value: "NAME", help: "only sessions last on this branch" },
  { name: "agent", value: "NAME", complete: "agent", help: "only this agent" },
  { name: "account", value: "NAME", help: "only this account, such as default or work" },
  { name: "host", value: "NAME", help: "only sessions that began on this machine" },
  { name: "since", value: "WHEN", complete: DAYS, help: 'from 3d ago, friday, "last week", "Dec 1", 9:30, …' },
  { name: "until", value: "WHEN", complete: DAYS, help: "up to then; a day, week or month counts whole" },
  { name: "session", value: "HASH", complete: "hash", help: "only this session" },
  { name: "starred", short: "s", help: "only starred sessions" },
  {
    name: "tag",
    short: "t",
    value: "TAG",
    complete: "tag",
    help: "only sessions with this tag; repeat it for several",
  },
  { name: "headless", help: "include scripted runs, which only a plain xl leaves out" },
  { name: "limit", short: "n", value: "N", help: "only the last N" },
  { name: "reverse", short: "r", help: "reverse the order" },
  { name: "json", help: "print one JSON object per line" },
];

/**
 * `FILTER_FLAGS` with other help texts, given by flag name, for a command in which some of them mean something else.
 */
export function filterFlagsWith(helps: Record<string, string>): Flag[] {
  return FILTER_FLAGS.map((flag) => ({ ...flag, help: helps[flag.name] ?? flag.help }));
}

/** The filters by the files that a session edited and the commits that it made. `xl` and the picker share them. */
export const TRACE_FLAGS: Flag[] = [
  { name: "file", value: "PATH", complete: "file", help: "only sessions that edited PATH, or a file below it" },
  { name: "commit", value: "REV", help: "only sessions that made this commit, or one in this range" },
];

/** Undefined when no word was given. */
export async function patternOf(args: Args): Promise<Pattern | undefined> {
  const words = args.allWords.filter(Boolean);
  if (words.length === 0) return undefined;
  return args.has("regex") ? await regexPattern(words) : literalPattern(words);
}

/** The filter that the command line asks for. `xg` passes `withDir: false`, since its `--dir` means something else. */
export async function filterOf(args: Args, store: Store, { withDir = true } = {}): Promise<Filter> {
  const [agent, account, session] = ["agent", "account", "session"].map((name) => args.text(name));
  const dir = withDir ? args.text("dir") : undefined;
  if (dir !== undefined && args.has("here")) throw new UsageError("use either --here or --dir");
  const [tag, ...moreTags] = await typedTags(args, "tag", store);
  let keys = session === undefined ? undefined : [sessionKey(await resolveSession(store, session))];
  for (const tag of moreTags) {
    keys = (await store.sessions({ tag, keys, removed: args.has("deleted") })).map(sessionKey);
  }
  const hasRange = args.has("since") || args.has("until");
  return {
    dirs: dir === undefined ? undefined : [absolute(dir), realPath(absolute(dir))],
    ...args.has("here") && await (await import("lib/cli/filters/here.ts")).filterHere(store),
    branch: args.text("branch"),
    host: args.text("host"),
    tool: agent === undefined ? undefined : requireAgent(agent).name,
    homes: account === undefined ? undefined : await homesOfAccount(store, account),
    keys,
    tag,
    starred: args.has("starred"),
    ...hasRange && (await import("lib/cli/filters/range.ts")).rangeOf(args),
  };
}

async function homesOfAccount(store: Store, account: string): Promise<string[]> {
  return (await store.homes()).filter((used) => sessionAccount(used) === account || used.home === account)
    .map(({ home }) => home);
}

/** The last `limit` rows, or all of them. */
export function lastRows<Row>(rows: Row[], limit: number | undefined): Row[] {
  return limit === undefined ? rows : rows.slice(Math.max(0, rows.length - limit));
}
