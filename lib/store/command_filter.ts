import type { Context } from "../core/context.ts";
import { messageOf, UserError } from "../core/errors.ts";
import { readText } from "../core/files.ts";
import { configFile } from "../core/paths.ts";
import { type Pattern, timeLimiter } from "../core/pattern.ts";
import type { Settings } from "../core/settings.ts";
import { earlierSetting } from "../legacy/agent_history.ts";
import { filterRegex } from "../legacy/go_regex.ts";

/** For each command, whether `history.filter` hides it. */
export interface Hides {
  (commands: string[]): boolean[];
  /** Differs between filters that hide different commands. */
  source: string;
}

const FILTER_MILLISECONDS = 3000;

/** The user's filter, if there is one. Throws if a mistake in the settings may be hiding it. */
export function configuredFilter(settings: Settings): RegExp | undefined {
  if (settings.isUnclear("history.filter") && (!settings.isUnreadable || readText(configFile())?.includes("filter"))) {
    throw new UserError(`history.filter cannot be read; correct ${configFile()}`);
  }
  const source = settings.get("history.filter") ?? earlierSetting("filter");
  return source ? filterRegex(source) : undefined;
}

/** Undefined when there is no filter. One that cannot be read hides everything, with a warning. */
export async function hiddenCommands(context: Context): Promise<Hides | undefined> {
  let regex: RegExp | undefined;
  try {
    regex = configuredFilter(context.settings);
  } catch (error) {
    context.warn(`all commands are hidden: ${messageOf(error)}`);
    return Object.assign((commands: string[]) => commands.map(() => true), { source: "(?:)" });
  }
  if (!regex) return undefined;
  const source = String(regex);
  const hides = (commands: string[]): boolean[] => commands.map((command) => regex.test(command));
  // A time limit would double a hook's time. Only a pattern with a repeated group, or with several repeats, can take
  // long enough to need one.
  if (!/\)[*+{]|[*+{][^]*[*+{]/.test(source)) return Object.assign(hides, { source });
  const withinTime = await timeLimiter(FILTER_MILLISECONDS, "history.filter takes too long; simplify it");
  return Object.assign((commands: string[]) => withinTime(() => hides(commands)), { source });
}

/** The pattern, made to match no command that the filter hides. */
export function unlessHidden({ test, locate }: Pattern, hides: Hides): Pattern {
  return {
    locate,
    test(commands): boolean[] {
      const hidden = hides(commands);
      return test(commands).map((matches, at) => matches && !hidden[at]);
    },
  };
}
