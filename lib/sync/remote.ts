// The other machine's side: how it is called from here, and how it answers there.
import { messageOf, UserError } from "../core/errors.ts";
import { removePath, statOf, writeAll, writeAtomic } from "../core/files.ts";
import { asArray, asObject } from "../core/json.ts";
import { fileNameOf } from "../core/paths.ts";
import { VERSION } from "../core/version.ts";
import type { Store } from "../store/store.ts";
import { Channel, Cut, GREETING, PROTOCOL } from "./channel.ts";
import { rememberedHosts } from "./hosts.ts";
import { checkedIdentity, giveUp, type Identity, ownIdentity } from "./identity.ts";
import { LocalSide } from "./local_side.ts";
import type { SentLog } from "./logs.ts";
import { checkedMachines, knownMachines, type Machines } from "./machines.ts";
import { checkedListing, checkedSurvey, type Listing, numbersIn, type Offer, type Want } from "./messages.ts";
import { checkedReport, type Report } from "./report.ts";
import type { Side, Surveyed, Terms, Wanted } from "./side.ts";
import { syncDir, textsIn } from "./state_files.ts";

/** The methods that take and give plain JSON. */
const CALLS = [
  "begin",
  "glance",
  "survey",
  "listing",
  "agree",
  "wanted",
  "offers",
  "accept",
  "logs",
  "acceptLogs",
  "report",
] as const;

/** While this file is there, a side that finds it knows that it is being called from its own home. */
function callFile(token: string): string {
  return `${syncDir()}/calling-${fileNameOf(token)}`;
}

export class RemoteSide implements Side {
  constructor(private readonly channel: Channel) {}

  /** Sends a call. The answer is read when the result is called, so that both sides can work meanwhile. */
  async start<T>(call: string, argument?: unknown): Promise<() => Promise<T>> {
    await this.channel.send({ call, argument });
    return async () => (await this.channel.receive()).result as T;
  }

  async #call<T>(call: string, argument?: unknown): Promise<T> {
    return await (await this.start<T>(call, argument))();
  }

  /** Tells who we are, and learns who answers and what it knows of other machines. */
  async meet(own: Identity, isDry: boolean): Promise<{ peer: Identity; machines: Machines }> {
    let answer = asObject(await this.#call("meet", { caller: own, isDry }));
    if (checkedIdentity(answer.peer).id === own.id && !isDry) {
      const token = crypto.randomUUID();
      writeAtomic(callFile(token), "");
      answer = asObject(await this.#call("meet", { caller: own, token }).finally(() => removePath(callFile(token))));
    }
    return { peer: checkedIdentity(answer.peer), machines: checkedMachines(answer.machines) };
  }

  begin = (terms: Terms): Promise<void> => this.#call("begin", terms);
  glance = (): Promise<number> => this.#call("glance");
  survey = (): Promise<Surveyed> => this.#call("survey").then(checkedSurvey);
  listing = (): Promise<Listing> => this.#call("listing").then(checkedListing);
  agree = (): Promise<void> => this.#call("agree");
  offers = (prints: number[]): Promise<Offer[]> => this.#call("offers", prints).then(asArray) as Promise<Offer[]>;
  accept = (offers: Offer[]): Promise<Want[]> => this.#call("accept", offers).then(asArray) as Promise<Want[]>;
  logs = (hashes: string[]): Promise<SentLog[]> => this.#call("logs", hashes).then(asArray) as Promise<SentLog[]>;
  acceptLogs = (logs: SentLog[]): Promise<void> => this.#call("acceptLogs", logs);
  report = (): Promise<Report> => this.#call("report").then(checkedReport);

  async wanted(listing: Listing): Promise<Wanted> {
    const { sessions, logs } = asObject(await this.#call("wanted", listing));
    return { sessions: numbersIn(sessions), logs: textsIn(logs) };
  }

  async *packs(wants: Want[]): AsyncGenerator<Deno.FsFile> {
    await this.start("packs", wants);
    yield* this.channel.receivePacks();
  }

  async store(packs: AsyncIterable<Deno.FsFile>): Promise<void> {
    const answer = await this.start("store");
    await this.channel.sendPacks(packs);
    await answer();
  }
}

/** Answers calls on stdin and stdout until the caller leaves. Returns the exit code. */
export async function serve(store: Store): Promise<number> {
  const channel = new Channel(Deno.stdin.readable, (bytes) => writeAll(Deno.stdout, bytes), false);
  let side: LocalSide | undefined;
  try {
    await channel.write(`${GREETING} ${PROTOCOL} ${VERSION}\n`);
    for (;;) {
      const { call, argument } = await channel.receive();
      const method = CALLS.find((name) => name === call);
      if (call === "meet") {
        const peer = await identityTowards(asObject(argument));
        side = new LocalSide(store, peer, rememberedHosts);
        await channel.send({ result: { peer, machines: knownMachines(peer, rememberedHosts()) } });
      } else if (side && call === "packs") await channel.sendPacks(side.packs(argument as Want[]));
      else if (side && call === "store") await channel.send({ result: await side.store(channel.receivePacks()) });
      else if (side && method) await channel.send({ result: await side[method](argument as never) });
      else throw new UserError(`xmarks ${VERSION} does not know the call ${JSON.stringify(call)}`);
    }
  } catch (error) {
    if (error instanceof Cut) return 0;
    await channel.send({ error: messageOf(error) }).catch(() => {});
    return 1;
  }
}

/** A copy of a home may have the caller's id, or remember it as a former one. It is another machine from now on. */
async function identityTowards({ caller, token, isDry }: Record<string, unknown>): Promise<Identity> {
  const [{ id }, own] = [checkedIdentity(caller), await ownIdentity(isDry === true)];
  if (typeof token === "string" && statOf(callFile(token))) throw new UserError("that is this same home");
  return isDry !== true && (token || own.former.includes(id)) ? await giveUp(id) : own;
}
