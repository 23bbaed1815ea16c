import { remoteOf } from "../../../archive/whereabouts.ts";
import { UsageError } from "../../../core/errors.ts";
import { asText } from "../../../core/json.ts";
import { absolute, withTilde, workingDir } from "../../../core/paths.ts";
import { findRepository } from "../../../core/repository.ts";
import { ownHost, sessionKey } from "../../../core/session.ts";
import { fold } from "../../../core/text.ts";
import { readRows } from "../../../marks/rows.ts";
import type { Store } from "../../../store/store.ts";
import { checkedFilters, type Filters } from "../../../sync/filters.ts";
import { rememberedHosts } from "../../../sync/hosts.ts";
import { ownIdentity } from "../../../sync/identity.ts";
import { hostLabels, knownMachines } from "../../../sync/machines.ts";
import type { Args } from "../../args.ts";
import { filterOf } from "../../filters.ts";
import { resolveSession } from "../../resolve.ts";
import { typedTags } from "../../tags.ts";
import { sessionAccount } from "../../view/names.ts";
import { sessionFlags } from "./flags.ts";

/** The filters on the command line, in the form in which they are remembered. */
export async function typedFilters(args: Args, store: Store): Promise<Filters> {
  const empty = sessionFlags().find(({ name, value }) => value && args.text(name) === "");
  if (empty) throw new UsageError(`--${empty.name} needs a value`);
  const { dirs, branch, tool, starred, since, until } = await filterOf(args, store);
  const [session, account, host] = ["session", "account", "host"].map((name) => args.text(name));
  const repository = args.has("here") ? findRepository(workingDir()) : undefined;
  const filters: Filters = {
    agent: tool,
    account: account && await accountCalled(store, account, args.has("pull")),
    branch,
    dirs: dirs && [...new Set(dirs.map(withTilde))],
    remote: repository && remoteOf(repository),
    host: host && await machineCalled(host, args.has("dry-run")),
    sessions: session ? [sessionKey(await resolveSession(store, session))] : undefined,
    starred: starred || undefined,
    tags: args.has("tag") ? await typedTags(args, "tag", store) : undefined,
    since,
    until,
  };
  return checkedFilters(JSON.parse(JSON.stringify(filters)));
}

/** A mistyped name would be remembered, and keep every session back. Only a pull may name one that is not here. */
async function accountCalled(store: Store, word: string, isPull: boolean): Promise<string> {
  const accounts = new Map((await store.homes()).map((used) => [used.home, sessionAccount(used)]));
  const ofOrigin = Array.from(readRows().rows.values(), (line) => asText(JSON.parse(line).host_account) ?? []).flat();
  const [name, known] = [accounts.get(absolute(word)) ?? word, new Set(["default", ...accounts.values(), ...ofOrigin])];
  if (known.has(name) || isPull) return name;
  throw new UsageError(`--account takes one of ${[...known].join(", ")}; for one that only the host has, add --pull`);
}

async function machineCalled(name: string, isDry: boolean): Promise<string> {
  const [own, hosts] = [await ownIdentity(isDry), rememberedHosts()];
  const labels = Object.entries({ ...hostLabels(knownMachines(own, hosts), hosts, own.id), [own.id]: ownHost() });
  const found = labels.find(([, label]) => fold(label) === fold(name));
  if (!found) throw new UsageError(`--host takes one of ${labels.map(([, label]) => label).join(", ")}`);
  return found[0];
}
