import { env } from "../../core/paths.ts";
import { sessionKey } from "../../core/session.ts";
import { OpenSessions } from "../../store/open_sessions.ts";
import type { Store } from "../../store/store.ts";
import type { Filter } from "../../store/types.ts";
import type { Args } from "../args.ts";
import type { Flag } from "../command.ts";
import { FILTER_FLAGS, filterOf, TRACE_FLAGS } from "../filters.ts";
import { tracedSessions } from "../traces.ts";
import { dirLabels } from "../view/names.ts";
import { forTerminal, terminalWidth } from "../view/terminal.ts";
import { displayWidth } from "../view/width.ts";

/** What is fixed when the picker opens. The commands that fzf runs get it in an environment variable. */
export interface Scope {
  /** All filters except `--here` and `-s`. Those become `SIGNS` in the search line, so that a key can toggle them. */
  filter: Filter;
  /** The same filters as the user typed them. */
  flags: string;
  /** The keys of the sessions that wait for the user, the longest first. */
  waiting: string[];
  /** Scripted runs are sorted by time among the others, not after them. */
  mixesScripted: boolean;
  /** The names of the agents that have sessions. */
  agents: string[];
  /** The width that the longest directory's name needs. */
  dirWidth: number;
  /** The terminal's width. */
  columns: number;
}

export const SCOPE_VARIABLE: string = "XMARKS_PICKER_SCOPE";

const SHARED_FILTERS = ["here", "branch", "agent", "account", "since", "until", "starred", "tag"];

export const PICKER_FLAGS: Flag[] = [
  ...FILTER_FLAGS.filter(({ name }) => SHARED_FILTERS.includes(name)),
  ...TRACE_FLAGS,
  { name: "headless", help: "list scripted runs among the others, not after them" },
];

export async function scopeOf(args: Args, store: Store): Promise<Scope> {
  const filter = { ...await filterOf(args, store, { withDir: false }), dirs: undefined, starred: undefined };
  if (TRACE_FLAGS.some(({ name }) => args.has(name))) filter.keys = await tracedSessions(args, store, filter);
  const flags = PICKER_FLAGS.flatMap(({ name, value }) =>
    value ? args.texts(name).map((text) => `--${name} ${text}`) : []
  );
  const [homes, dirs] = [await store.homes(), await store.dirs()];
  const dirNames = forTerminal(() => dirLabels(dirs, Infinity));
  return {
    filter,
    flags: flags.join(" "),
    waiting: store.part(OpenSessions).sightings(homes).filter(({ state }) => state === "waiting").map(sessionKey),
    mixesScripted: args.has("headless"),
    agents: [...new Set(homes.flatMap(({ tool, sessions }) => sessions > 0 ? tool : []))],
    dirWidth: dirNames.reduce(
      (most, name) => Math.max(most, displayWidth(name)),
      "DIR".length,
    ),
    columns: Math.min(forTerminal(terminalWidth), 1000),
  };
}

/** The scope of the picker that runs this command. */
export function inheritedScope(): Scope {
  const plain: Scope = {
    filter: {},
    flags: "",
    waiting: [],
    mixesScripted: false,
    agents: [],
    dirWidth: 14,
    columns: 80,
  };
  return { ...plain, ...JSON.parse(env(SCOPE_VARIABLE) ?? "{}") };
}
