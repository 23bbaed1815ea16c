// Tells what a sync would do. The other side learns no more from this than it would list itself.
import { asArray } from "../core/json.ts";
import { sessionKey } from "../core/session.ts";
import { fingerprint } from "../core/text.ts";
import { DELETED, laterMarks } from "./marks.ts";
import { beyond, checkedOffer, type Offer } from "./messages.ts";
import type { Side } from "./side.ts";

export interface Transfer {
  offer: Offer;
  change: "new" | "continued" | "deleted" | "updated";
  /** Of conversation, before it is compressed. */
  bytes: number;
}

export interface Flow {
  sessions: Transfer[];
  logs: number;
}

export interface Preview {
  going: Flow;
  coming: Flow;
}

export async function preview(
  local: Side,
  remote: Side,
  { pulls, pushes }: { pulls: boolean; pushes: boolean },
): Promise<Preview> {
  const [ours, theirs] = [await local.listing(), await remote.listing()];
  const [surplus, lacking] = [beyond(ours, theirs), await local.wanted(theirs)];
  const known = new Set(theirs.sessions.map(([print]) => print));
  const going = surplus.sessions.filter(([print, , isBare]) => !isBare || known.has(print)).map(([print]) => print);
  const differing = [...new Set([...lacking.sessions, ...going])];
  const ourOffers = byPrint(await local.offers(differing));
  const theirOffers = byPrint(await remote.offers(differing.filter((print) => known.has(print))));
  const flow = (prints: number[], from: Map<number, Offer>, to: Map<number, Offer>, logs: string[]): Flow => ({
    sessions: prints.flatMap((print) => from.has(print) && transferOf(from.get(print)!, to.get(print)) || []),
    logs: logs.length,
  });
  const nothing = { sessions: [], logs: 0 };
  return {
    going: pushes ? flow(going, ourOffers, theirOffers, surplus.logs) : nothing,
    coming: pulls ? flow(lacking.sessions, theirOffers, ourOffers, lacking.logs) : nothing,
  };
}

function byPrint(offers: unknown): Map<number, Offer> {
  const checked = asArray(offers).flatMap((offer) => checkedOffer(offer) ?? []);
  return new Map(checked.map((offer) => [fingerprint(sessionKey(offer.manifest)), offer]));
}

/** What an offer would change on a side that has `other`. */
function transferOf(offer: Offer, other: Offer | undefined): Transfer | undefined {
  const later = laterMarks(offer.marks, other?.marks ?? {}, {});
  const [isDeleted, wasDeleted] = [{ ...other?.marks, ...later }, other?.marks].map((marks) =>
    Boolean(marks?.[DELETED]?.[1])
  );
  if (isDeleted) return other && !wasDeleted ? { offer, change: "deleted", bytes: 0 } : undefined;
  const bytes = offer.files.reduce((sum, { name, size, hash }) => {
    const own = other?.files.find((file) => file.name === name);
    const isBeyond = own && own.hash !== hash && offer.manifest.updated > other!.manifest.updated;
    return sum + (size > (own?.size ?? 0) ? size - (own?.size ?? 0) : isBeyond ? size : 0);
  }, 0);
  if (!offer.isBare && (!other || wasDeleted)) return { offer, change: "new", bytes };
  if (bytes > 0 || Object.keys(later).length > 0) return { offer, change: bytes > 0 ? "continued" : "updated", bytes };
}
