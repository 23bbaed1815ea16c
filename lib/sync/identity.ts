// A machine is identified by a random id, because its name can change, and two machines can have the same name.
import { unlessForbidden, UserError } from "../core/errors.ts";
import { makeDir, readText, statOf } from "../core/files.ts";
import { asObject, asText, type JsonObject } from "../core/json.ts";
import { fingerprint } from "../core/text.ts";
import { changeState, readState, syncDir, textsIn } from "./state_files.ts";

const FILE = "identity.json";
export const MACHINE_ID: RegExp = /^[0-9a-f-]{36}$/;

export interface Identity {
  id: string;
  /** The ids that this home had before it was copied or restored. What was withheld from those stays withheld. */
  former: string[];
}

/** A value that differs in a copy of the home, and in a clone of the whole disk that the system has given a new id. */
function place(): string {
  const info = statOf(syncDir());
  const system = unlessForbidden(() => readText("/etc/machine-id"));
  return fingerprint(`${system} ${info?.ino} ${info?.birthtime?.getTime()}`).toString(36);
}

function identityIn(ids: JsonObject): Identity {
  const id = asText(ids[place()]) ?? crypto.randomUUID();
  return { id, former: textsIn(Object.values(ids)).filter((other) => other !== id) };
}

/** This machine's identity. A dry run stores no new one. */
export async function ownIdentity(isDry: boolean): Promise<Identity> {
  const ids = readState(FILE);
  if (isDry || ids[place()]) return identityIn(ids);
  makeDir(syncDir());
  return identityIn(await changeState(FILE, (stored) => ({ [place()]: crypto.randomUUID(), ...stored })));
}

/** Stops using a present or former id, because another machine has just answered with it. */
export async function giveUp(id: string): Promise<Identity> {
  await changeState(FILE, (ids) => Object.fromEntries(Object.entries(ids).filter(([, each]) => each !== id)));
  return await ownIdentity(false);
}

export function checkedIdentity(value: unknown): Identity {
  const { id, former } = asObject(value);
  if (typeof id !== "string" || !MACHINE_ID.test(id)) throw new UserError("the other side gave no id");
  return { id, former: textsIn(former) };
}
