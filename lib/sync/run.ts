// One sync with one host, from the side that begins it.
import { UserError } from "../core/errors.ts";
import { fingerprint } from "../core/text.ts";
import type { Store } from "../store/store.ts";
import { withConnection } from "./connect.ts";
import type { Filters } from "./filters.ts";
import { changeHost, type Host, rememberedHosts } from "./hosts.ts";
import { giveUp, type Identity, ownIdentity } from "./identity.ts";
import { LocalSide } from "./local_side.ts";
import { knownMachines } from "./machines.ts";
import { beyond, checkedSurvey, type Listing } from "./messages.ts";
import { type Preview, preview } from "./preview.ts";
import { RemoteSide } from "./remote.ts";
import { emptyReport, type Report } from "./report.ts";
import type { Side, Surveyed } from "./side.ts";

/**
 * This many sessions or logs are offered at a time. That limits the memory, and how much the next sync must repeat
 * after a lost connection.
 */
const BATCH = 200;
/** A split makes a new session, which a further round takes to the other side. */
const MOST_ROUNDS = 3;

export interface SyncRequest {
  /** With the filters that are to be remembered. */
  host: Host;
  /** Further filters for this sync alone. */
  filters: Filters;
  pulls: boolean;
  pushes: boolean;
  isDry: boolean;
  isUnattended: boolean;
  /** Asks whether these sessions may go. Absent if the user has not named the host, which then gets nothing new. */
  consent?(going: () => Promise<Preview>): Promise<boolean>;
  onProgress?(done: number, total: number, activity: string): void;
}

export type Outcome = { preview: Preview } | { here: Report; there: Report; bytes: number } | "declined";

export function syncWith(store: Store, request: SyncRequest): Promise<Outcome> {
  const { filters, isDry, onProgress } = request;
  return withConnection(request.host, request.isUnattended, async (channel) => {
    const remote = new RemoteSide(channel);
    let own = await ownIdentity(isDry);
    const { peer, machines } = await remote.meet(own, isDry);
    if (!isDry && own.former.includes(peer.id)) own = await giveUp(peer.id);
    const host = answeredBy(request, peer);
    const hosts = (): Host[] => {
      const others = rememberedHosts();
      const at = others.findIndex(({ name }) => name === host.name);
      return at < 0 ? [...others, host] : others.with(at, host);
    };
    using local = new LocalSide(store, own, hosts, (done, total) => onProgress?.(done, total, "reading sessions"));

    const beginHere = (): Promise<void> => local.begin({ peer, machines, filters, isDry });
    const beginThere = (): Promise<void> =>
      remote.begin({ peer: own, machines: knownMachines(own, hosts()), filters, isDry });
    // Two machines that call each other at once take their locks in the same order.
    for (const begin of own.id < peer.id ? [beginHere, beginThere] : [beginThere, beginHere]) await begin();
    const stored = rememberedHosts().find(({ name }) => name === host.name);
    if (
      !request.consent &&
      JSON.stringify([stored?.filters, stored?.sends]) !== JSON.stringify([host.filters, host.sends])
    ) {
      throw new UserError("its filters were changed while this sync was waiting; sync again");
    }
    const pushes = request.pushes && (host.sends || request.consent !== undefined);
    const stateOf = (states: (number | undefined)[]): number => fingerprint(`${states} ${request.pulls} ${pushes}`);
    const [ownState, peerState] = await onBoth<number>("glance", () => local.glance(), remote);
    const isAgreed = host.sends || !pushes;
    const remember = (idleState?: number): Promise<void> => {
      const agreed = request.consent && { ...host, sends: host.sends || pushes, forgotten: undefined };
      return changeHost(host.name, { ...agreed, machines: host.machines, failure: undefined, idleState });
    };
    if (!isDry && isAgreed && stateOf([ownState, peerState]) === host.idleState) {
      await remember(host.idleState);
      return { here: emptyReport(), there: emptyReport(), bytes: channel.bytes };
    }

    const surveys = await surveyBoth(local, remote);
    if (isDry) return { preview: await preview(local, remote, { pulls: request.pulls, pushes }) };
    if (pushes && !host.sends) {
      if (!await request.consent!(() => preview(local, remote, { pulls: false, pushes }))) return "declined";
    }
    await remember();
    await local.agree();
    await remote.agree();

    const states = await exchange(local, remote, surveys, { ...request, pushes });
    const [here, there] = [await local.report(), await remote.report()];
    if (states?.every(Boolean) && here.failures.length + there.failures.length === 0) {
      await changeHost(host.name, { idleState: stateOf(states) });
    }
    return { here, there, bytes: channel.bytes };
  });
}

/**
 * Sends in both directions until neither side wants more. Returns the two sides' states then, or nothing if that point
 * was not reached.
 */
async function exchange(
  local: LocalSide,
  remote: RemoteSide,
  surveys: Surveyed[],
  { pulls, pushes, onProgress }: SyncRequest,
): Promise<Surveyed["state"][] | undefined> {
  let isDone = surveys[0].digest === surveys[1].digest;
  for (let round = 0; !isDone && round < MOST_ROUNDS; round++) {
    const theirs = await remote.listing();
    const hasPulled = pulls &&
      await transfer(remote, local, theirs, (...at) => onProgress?.(...at, "receiving"));
    if (hasPulled) await local.survey();
    const ours = pushes ? beyond(await local.listing(), theirs) : undefined;
    const hasPushed = ours && await transfer(local, remote, ours, (...at) => onProgress?.(...at, "sending"));
    if (hasPulled || hasPushed) surveys = await surveyBoth(local, remote);
    isDone = !(hasPulled || hasPushed) || surveys[0].digest === surveys[1].digest;
  }
  return isDone ? surveys.map(({ state }) => state) : undefined;
}

/** The host as it is now that `peer` has answered. The user's agreement was for one machine, not for a name. */
function answeredBy({ host, consent }: SyncRequest, peer: Identity): Host {
  const isKnown = [peer.id, ...peer.former].includes(host.machines[0]);
  if (!isKnown && !consent) {
    throw new UserError(`another machine answers than before; to go on with that one, run xmarks sync ${host.name}`);
  }
  return { ...host, machines: [...new Set([peer.id, ...host.machines])], sends: host.sends && isKnown };
}

/** Has both sides look at their disks at the same time. Ours comes first in the result. */
async function onBoth<T>(call: string, here: () => Promise<T>, remote: RemoteSide): Promise<T[]> {
  const there = await remote.start<T>(call);
  return [await here(), await there()];
}

/** Gives one side what it lacks of the other's listing. False if it asked for nothing. */
async function transfer(
  from: Side,
  to: Side,
  listing: Listing,
  onProgress: (done: number, total: number) => void,
): Promise<boolean> {
  const { sessions, logs } = await to.wanted(listing);
  for (let at = 0; at < sessions.length; at += BATCH) {
    const wants = await to.accept(await from.offers(sessions.slice(at, at + BATCH)));
    let done = at;
    if (wants.length > 0) await to.store(watched(from.packs(wants), () => onProgress(++done, sessions.length)));
  }
  for (let at = 0; at < logs.length; at += BATCH) await to.acceptLogs(await from.logs(logs.slice(at, at + BATCH)));
  return sessions.length + logs.length > 0;
}

async function* watched<T>(items: AsyncIterable<T>, onEach: () => void): AsyncGenerator<T> {
  for await (const item of items) {
    onEach();
    yield item;
  }
}

async function surveyBoth(local: Side, remote: RemoteSide): Promise<Surveyed[]> {
  return (await onBoth("survey", () => local.survey(), remote)).map(checkedSurvey);
}
