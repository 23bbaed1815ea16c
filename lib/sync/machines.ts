// What each machine says of itself: its name, and the filters that it has for others. Every sync passes all of this on,
// so that a filter also holds on a machine in the middle.
import { asArray, asInteger, asObject, asText } from "../core/json.ts";
import { ownHost } from "../core/session.ts";
import { clip, oneLine } from "../core/text.ts";
import { checkedFilters, type Filters, isEmpty } from "./filters.ts";
import type { Host } from "./hosts.ts";
import { type Identity, MACHINE_ID } from "./identity.ts";
import { changeState, readState, textsIn } from "./state_files.ts";

const FILE = "machines.json";
const MAX_NAME_LENGTH = 64;
/** Matches a host name that means something to people, unlike an IP address. */
const TELLING_NAME = /^(?:[^@\s]+@)?(?!localhost$)([A-Za-z][\w-]*)(?:\.[\w.-]+)?$/;

interface Machine {
  name: string;
  /** Rises with every change. */
  time: number;
  former: string[];
  rules: { machines: string[]; filters: Filters }[];
}

/** By id. */
export type Machines = Record<string, Machine>;

/** Filters that decide what one machine may be sent. */
export interface Rule {
  filters: Filters;
  /** The name of the machine that set them, if that is a third one. */
  setBy?: string;
}

export function checkedMachines(value: unknown): Machines {
  const entries = Object.entries(asObject(value)).filter(([id]) => MACHINE_ID.test(id)).map(([id, each]) => {
    const { name, time, former, rules } = asObject(each);
    const machine: Machine = {
      name: clip(oneLine(asText(name) ?? "") || "unnamed", MAX_NAME_LENGTH),
      time: asInteger(time) ?? 0,
      former: textsIn(former),
      rules: asArray(rules).map(asObject)
        .map(({ machines, filters }) => ({ machines: textsIn(machines), filters: checkedFilters(filters) })),
    };
    return [id, machine];
  });
  return Object.fromEntries(entries);
}

/** All that is known here, with this machine's own entry as `hosts` make it. */
export function knownMachines({ id, former }: Identity, hosts: Host[]): Machines {
  const known = checkedMachines(readState(FILE));
  const rules = hosts.map(({ machines, filters }) => ({ machines, filters }));
  const own: Machine = { name: ownHost(), time: known[id]?.time ?? 0, former, rules };
  if (JSON.stringify(own) !== JSON.stringify(known[id])) own.time = Math.max(Date.now(), own.time + 1);
  return { ...known, [id]: own };
}

/** Takes the later of the two entries for each machine. This machine's own entry is never taken from another. */
export function withLater(ours: Machines, theirs: Machines, ownId: string): Machines {
  const later = Object.entries(theirs).filter(([id, { time }]) => id !== ownId && time > (ours[id]?.time ?? -1));
  // If this home was restored from a backup, other machines may hold an entry of ours that looks later than the true
  // one.
  const isOutdone = theirs[ownId]?.time > ours[ownId].time;
  const own = isOutdone ? { ...ours[ownId], time: theirs[ownId].time + 1 } : ours[ownId];
  return { ...ours, ...Object.fromEntries(later), [ownId]: own };
}

export async function storeMachines(machines: Machines): Promise<void> {
  await changeState(FILE, () => machines);
}

/**
 * The rules for what `sender` may give to `receiver`: the filters that any machine has for the receiver, and the
 * receiver's own for the sender.
 */
export function rulesFor(machines: Machines, sender: Identity, receiver: Identity): Rule[] {
  const filtersOf = ({ rules }: Machine, { id, former }: Identity): Filters[] => {
    const direct = rules.filter((rule) => rule.machines.includes(id));
    const inherited = rules.filter((rule) => rule.machines.some((each) => former.includes(each)));
    return (direct.length > 0 ? direct : inherited).map(({ filters }) => filters);
  };
  return Object.entries(machines).flatMap(([id, machine]): Rule[] => {
    if (id === receiver.id) return filtersOf(machine, sender).map((filters) => ({ filters }));
    if (id === sender.id) return filtersOf(machine, receiver).map((filters) => ({ filters }));
    // A home that was restored from a backup has taken its filters along, and must be able to change them.
    const isSucceeded = Object.values(machines).some((other) =>
      other.former.includes(id) && other.time > machine.time && filtersOf(other, receiver).length > 0
    );
    return isSucceeded ? [] : filtersOf(machine, receiver).map((filters) => ({ filters, setBy: machine.name }));
  }).filter(({ filters }) => !isEmpty(filters));
}

/** What lists call each other machine: the name by which the user syncs it, else its own. No two are the same. */
export function hostLabels(machines: Machines, hosts: Host[], ownId: string): Record<string, string> {
  const labels: Record<string, string> = {};
  const taken = new Set([ownHost()]);
  for (const id of Object.keys(machines).filter((id) => id !== ownId).sort()) {
    const [typed] = hosts.filter((host) => host.machines[0] === id).flatMap(({ name }) =>
      TELLING_NAME.exec(name)?.[1] ?? []
    );
    const name = typed ?? machines[id].name;
    labels[id] = taken.has(name) ? `${name}-${id.slice(0, 4)}` : name;
    taken.add(name);
  }
  return labels;
}
