// Works out what two versions of a session become together. It changes nothing.
import type { Keeping } from "../agents/agent.ts";
import { UserError } from "../core/errors.ts";
import { toText } from "../core/files.ts";
import { MASK } from "../core/secrets/mask.ts";
import type { SessionName } from "../core/session.ts";
import { fingerprint } from "../core/text.ts";
import type { Part, Version } from "../marks/kept/pack.ts";
import { asBranch, branchName, renamedPath } from "./branch.ts";
import { maskedPart, piecesOf } from "./masked_parts.ts";
import { compare, keepingOf, onlyGrows, portableName, sizeOf, slice } from "./parts.ts";
import { firstBeyond, inOrder, saidIn } from "./said.ts";

export interface MergeRules {
  /** Which version wins if either would do. If this is not set, every machine chooses the same one. */
  prefers?: "ours" | "theirs";
  /** Whether a branch is a session of its own already, here or where the incoming version is from. */
  isSplitOff(name: SessionName): boolean | Promise<boolean>;
}

export interface Merged {
  /** The session's files from now on. Absent if they stay as they are. */
  parts?: Part[];
  /** True if some of our files are replaced by files that do not begin with their content. */
  isReplaced: boolean;
  /** The conversation went on in both places, and this becomes a session of its own. */
  branch?: Version & { isOurs: boolean };
}

/** Thrown if the two versions cannot be merged, so that both must stay as they are. */
export class Conflict extends UserError {}

/** An incoming file, and how it compares with our file of the same name. */
interface Pair {
  ours?: Part;
  theirs: Part;
  relation: Awaited<ReturnType<typeof compare>>;
}

export async function merge(ours: Version, theirs: Version, home: string, rules: MergeRules): Promise<Merged> {
  const { tool, id } = ours.manifest;
  const keeping = await keepingOf(tool);
  const pairs = await pairsOf(ours, theirs, keeping, rules);
  const isConversation = ({ path, ancestor }: Part): boolean => !ancestor && keeping.isTranscript(path);
  const relations = new Set(pairs.filter((pair) => isConversation(pair.theirs)).map(({ relation }) => relation));
  if (ours.parts.some((part) => isConversation(part) && !pairs.some((pair) => pair.ours === part))) {
    relations.add("shorter");
  }
  const isPlain = !relations.has("different") && !(relations.has("longer") && relations.has("shorter"));
  if (isPlain && rules.prefers !== "theirs") return joined(ours, pairs, () => false);

  const [weSaid, theySaid] = [await saidIn(ours, home), await saidIn(theirs, home)];
  if (weSaid.length + theySaid.length === 0 && !isPlain) {
    throw new Conflict("it differs from the one here, and xmarks can read neither; both stay as they are");
  }
  const [ourOwn, theirOwn] = [firstBeyond(weSaid, theySaid), firstBeyond(theySaid, weSaid)];
  if (!ourOwn && rules.prefers === "theirs") return joined(ours, pairs, () => true);
  if (!ourOwn && !theirOwn && !rules.prefers && !keeping.dump) return joined(ours, pairs, isBetter);
  if (!ourOwn || !theirOwn) return joined(ours, pairs, () => theirOwn !== undefined);

  const [ourName, theirName] = [
    branchName(ours.manifest, weSaid[0], ourOwn),
    branchName(ours.manifest, theySaid[0], theirOwn),
  ];
  const [isOursOff, isTheirsOff] = [await rules.isSplitOff(ourName), await rules.isSplitOff(theirName)];
  const givesWay = rules.prefers === "theirs" ||
    (isOursOff !== isTheirsOff ? isOursOff : !rules.prefers && inOrder(ourOwn, theirOwn) > 0);
  const [winner, loser, name] = givesWay ? [theirs, ours, ourName] : [ours, theirs, theirName];
  const taken = new Set(winner.parts.map(({ path }) => portableName(path, id)));
  const staying = loser.parts.filter(({ path }) =>
    renamedPath(path, id, name.id) === path && !taken.has(portableName(path, id))
  );
  const pathHere = (part: Part): string => pairs.find((pair) => pair.theirs === part)?.ours?.path ?? part.path;
  const parts = [...winner.parts, ...staying].map((part) => ({ ...part, path: pathHere(part) }));
  return {
    parts: givesWay || staying.length > 0 ? parts : undefined,
    isReplaced: givesWay,
    branch: { ...asBranch(keeping, loser, name.id), isOurs: givesWay },
  };
}

async function pairsOf(ours: Version, theirs: Version, keeping: Keeping, rules: MergeRules): Promise<Pair[]> {
  const nameOf = ({ path }: Part): string => portableName(path, ours.manifest.id);
  const byName = new Map(ours.parts.map((part) => [nameOf(part), part]));
  const pairs: Pair[] = [];
  for (const part of theirs.parts) {
    const own = byName.get(nameOf(part));
    const pair: Pair = { ours: own, theirs: part, relation: own ? "same" : "longer" };
    pairs.push(pair);
    // Side files are not appended to, so ours wins unless the user has edited the session on the other machine.
    if (!own || part.ancestor || !(keeping.isTranscript(part.path) || rules.prefers === "theirs")) continue;
    pair.relation = await compare(part.content(), own.content());
    if (pair.relation !== "different" || rules.prefers === "theirs" || !onlyGrows(keeping, part.path)) continue;
    if (rules.prefers || (await measure(own)).masks < (await measure(part)).masks) {
      Object.assign(pair, await despiteMasks(own, part, keeping));
    }
  }
  return pairs;
}

/** Either file may come from a masked export. If the incoming one continues ours, it adds only its new part. */
async function despiteMasks(own: Part, incoming: Part, keeping: Keeping): Promise<Omit<Pair, "ours">> {
  const [ownMasked, incomingMasked] = [own, incoming].map((part) => maskedPart(part, keeping));
  const relation = await compare(incomingMasked.content(), ownMasked.content());
  async function* content(): AsyncGenerator<Uint8Array> {
    const known = await sizeOf(ownMasked);
    yield* own.content();
    yield* slice(incomingMasked.content(), known);
  }
  return { relation, theirs: relation === "longer" ? { ...incoming, content } : incoming };
}

/** Our files, with everything that theirs add. `takes` chooses between two files if neither begins with the other. */
async function joined(
  ours: Version,
  pairs: Pair[],
  takes: (pair: Pair) => boolean | Promise<boolean>,
): Promise<Merged> {
  const parts = new Map(ours.parts.map((part) => [part.path, part]));
  let [isChanged, isReplaced] = [false, false];
  for (const pair of pairs) {
    const replaces = pair.relation === "different" && await takes(pair);
    if (!replaces && pair.relation !== "longer") continue;
    const { path, born } = pair.ours ?? pair.theirs;
    parts.set(path, { ...pair.theirs, path, born });
    isChanged = true;
    isReplaced ||= replaces;
  }
  return { parts: isChanged ? [...parts.values()] : undefined, isReplaced };
}

/** Of two files with the same conversation, every machine picks the same: the exact one, then the longer one. */
async function isBetter({ ours, theirs }: Pair): Promise<boolean> {
  const [own, other] = [await measure(ours!), await measure(theirs)];
  return (own.masks - other.masks || other.size - own.size || other.print - own.print) > 0;
}

async function measure(part: Part): Promise<{ masks: number; size: number; print: number }> {
  const measured = { masks: 0, size: 0, print: 0 };
  for await (const line of piecesOf(part.content(), true)) {
    const text = toText(line);
    measured.masks += text.split(MASK).length - 1;
    measured.size += line.length;
    measured.print = fingerprint(`${measured.print} ${text}`);
  }
  return measured;
}
