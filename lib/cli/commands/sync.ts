import { reportOf } from "../../core/debug.ts";
import { UsageError, UserError } from "../../core/errors.ts";
import { maskSecrets } from "../../core/secrets/mask.ts";
import { clip, oneLine } from "../../core/text.ts";
import type { Store } from "../../store/store.ts";
import { checkHostName } from "../../sync/connect.ts";
import { describeFilters, type Filters, isEmpty } from "../../sync/filters.ts";
import { changeHost, type Host, rememberedHosts } from "../../sync/hosts.ts";
import { serve } from "../../sync/remote.ts";
import { type SyncRequest, syncWith } from "../../sync/run.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { cleanLine } from "../view/clean.ts";
import { Progress } from "../view/progress.ts";
import { confirm, say, tell } from "../view/terminal.ts";
import { typedFilters } from "./sync/filters.ts";
import { sessionFlags } from "./sync/flags.ts";
import { consentText, previewText, resultText } from "./sync/texts.ts";

const MAX_FAILURE_LENGTH = 500;

export const command: Command = {
  operands: "[HOST]",
  maxWords: 1,
  about: "Give this machine and HOST the same sessions, stars, notes, tags, summaries, deletions and handoff logs, " +
    "through your own ssh. Conversations go exact and unmasked, so this is for your own machines. " +
    "The host and its filters are remembered. Without a host, sync with all that are.",
  flags: [
    { name: "pull", help: "only receive" },
    { name: "push", help: "only send" },
    { name: "dry-run", help: "only say what would go and come" },
    { name: "via", value: "COMMAND", help: 'another way in than ssh, such as "docker exec -i box"' },
    { name: "all", help: "drop the filters that are remembered for HOST" },
    { name: "forget", help: "leave HOST out from now on, unless it is named" },
    { name: "yes", short: "y", help: "do not ask" },
    ...sessionFlags(),
    { name: "serve" },
    { name: "unattended" },
  ],
  async run(args, store) {
    if (args.has("serve")) return await serve(store);
    if (args.has("pull") && args.has("push")) {
      throw new UsageError("use either --pull or --push; without them it does both");
    }
    const [word, extra] = args.allWords;
    if (extra !== undefined) throw new UsageError(`unexpected argument "${extra}"; see --help`);
    if (word !== undefined) checkHostName(word);
    const [via, remembered, filters] = [args.text("via"), rememberedHosts(), await typedFilters(args, store)];
    if (via?.trim() === "") throw new UsageError("--via takes a command");
    const name = word ?? (via && (remembered.find((host) => host.via === via)?.name ?? via));
    const known = remembered.find((host) => host.name === name);
    if (name && args.has("forget")) return await forget(name, known);
    if (name) {
      return await syncOne(store, args, await namedHost(args, name, known, filters), { filters: {}, isNamed: true });
    }

    if (args.has("all") || args.has("forget")) throw new UsageError("--all and --forget need the name of a host");
    const hosts = remembered.filter(({ forgotten }) => !forgotten);
    if (hosts.length === 0 && !args.has("unattended")) {
      throw new UsageError("no host is remembered yet; run xmarks sync HOST");
    }
    return await syncAll(store, args, hosts, filters);
  },
};

async function forget(name: string, known: Host | undefined): Promise<void> {
  if (!known) throw new UserError(`${name} is not a remembered host`);
  await changeHost(name, { forgotten: true, sends: false, failure: undefined });
  say(
    cleanLine(`forgot ${name}; what it has stays there${isEmpty(known.filters) ? "" : ", and its filters still hold"}`),
  );
}

/** New filters join the remembered ones. Changing or dropping one may let more go, so the user is asked again. */
async function namedHost(args: Args, name: string, known: Host | undefined, typed: Filters): Promise<Host> {
  const { filters: before = {}, machines = [], sends = false, idleState } = known ?? {};
  const filters = { ...args.has("all") ? {} : before, ...typed.dirs && { remote: undefined }, ...typed };
  if (typed.sessions && !args.has("all")) {
    filters.sessions = [...new Set([...before.sessions ?? [], ...typed.sessions])];
  }
  // Should this sync fail, an automatic one must not send what the user has just left out.
  if (known && !isEmpty(typed) && !args.has("dry-run")) await changeHost(name, { filters: { ...typed, ...before } });
  const isWider = Object.entries(before).some(([flag, value]) =>
    String(filters[flag as keyof Filters]) !== String(value)
  );
  return {
    name,
    via: args.text("via") ?? known?.via,
    machines,
    filters: JSON.parse(JSON.stringify(filters)),
    sends: sends && !isWider,
    idleState,
  };
}

/** What comes from a later host is then taken to the earlier ones. A host that fails does not stop the others. */
async function syncAll(store: Store, args: Args, hosts: Host[], filters: Filters): Promise<number> {
  const failed = new Set<Host>();
  let lastToGive = 0;
  const sync = async (host: Host, onReceived?: () => void): Promise<void> => {
    if (await syncOne(store, args, host, { filters, isNamed: false, onReceived }) !== 0) failed.add(host);
  };
  for (const [nth, host] of hosts.entries()) await sync(host, () => lastToGive = nth);
  for (const host of args.has("pull") ? [] : hosts.slice(0, lastToGive)) if (!failed.has(host)) await sync(host);
  return failed.size > 0 ? 1 : 0;
}

async function syncOne(
  store: Store,
  args: Args,
  host: Host,
  { filters, isNamed, onReceived }: { filters: Filters; isNamed: boolean; onReceived?: () => void },
): Promise<number> {
  const [progress, isUnattended] = [new Progress("syncing"), args.has("unattended")];
  const consent: SyncRequest["consent"] = async (going) => {
    const preview = await going();
    progress.end();
    say(consentText(host, preview.going));
    return args.has("yes") || !Deno.stdin.isTerminal() || confirm("Go ahead?");
  };
  let failures: string[];
  try {
    const outcome = await syncWith(store, {
      host,
      filters,
      pulls: !args.has("push"),
      pushes: !args.has("pull"),
      isDry: args.has("dry-run"),
      isUnattended,
      consent: isNamed ? consent : undefined,
      onProgress: progress.update,
    }).finally(() => progress.end());
    if (outcome === "declined") {
      say("aborted");
      return 1;
    }
    const narrowed = isEmpty(host.filters) ? "" : ` (only ${describeFilters(host.filters)})`;
    const label = cleanLine(`${host.name}${narrowed}`);
    if ("preview" in outcome) {
      say(previewText(label, outcome.preview));
      return 0;
    }
    const { here, there } = outcome;
    say(resultText(label, outcome));
    if (!isNamed && !host.sends && !args.has("pull")) {
      say(cleanLine(`nothing is sent there until you run xmarks sync ${host.name}`));
    }
    if (here.logs > 0 || Object.keys(here.sessions).length > 0) onReceived?.();
    failures = [...here.failures, ...there.failures.map((failure) => `on the other side: ${failure}`)];
  } catch (error) {
    failures = [reportOf(error)];
  }
  for (const failure of failures) tell(cleanLine(`xmarks sync: ${host.name}: ${failure}`));
  if (isUnattended && failures.length > 0) {
    const message = clip(oneLine(maskSecrets(failures[0])), MAX_FAILURE_LENGTH);
    await changeHost(host.name, { failure: { time: Date.now(), message } });
  }
  return failures.length > 0 ? 1 : 0;
}
