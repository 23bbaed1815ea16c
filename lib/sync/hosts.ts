// The hosts that the user has synced with from this machine.
import { messageOf } from "../core/errors.ts";
import { asInteger, asObject, asText, type JsonObject } from "../core/json.ts";
import type { Problem } from "../core/problem.ts";
import { formatLocal } from "../core/time.ts";
import { checkedFilters, type Filters } from "./filters.ts";
import { changeState, readState, textsIn } from "./state_files.ts";

const FILE = "hosts.json";

export interface Host {
  /** What ssh is given, or only a name if there is `via`. */
  name: string;
  /** The command that leads there in place of ssh. */
  via?: string;
  /** The ids of the machines that have answered under this name, the latest first. */
  machines: string[];
  filters: Filters;
  /** The user has agreed that sessions go there. */
  sends: boolean;
  /** It takes no part in a sync of all hosts. Its filters still hold. */
  forgotten?: boolean;
  /** A digest of both machines' state when a sync last left nothing to do. */
  idleState?: number;
  /** Why the last automatic sync failed, unless one has worked since. */
  failure?: { time: number; message: string };
}

function hostOf(name: string, value: unknown): Host {
  const { via, machines, filters, sends, forgotten, idleState, failure } = asObject(value);
  const [time, message] = [asInteger(asObject(failure).time), asText(asObject(failure).message)];
  return {
    name,
    via: asText(via),
    machines: textsIn(machines),
    filters: checkedFilters(filters),
    sends: sends === true,
    forgotten: forgotten === true || undefined,
    idleState: asInteger(idleState),
    failure: time && message ? { time, message } : undefined,
  };
}

export function rememberedHosts(): Host[] {
  return Object.entries(readState(FILE)).map(([name, value]) => hostOf(name, value));
}

export async function changeHost(name: string, fields: Partial<Host>): Promise<void> {
  await changeState(
    FILE,
    (hosts): JsonObject => ({ ...hosts, [name]: { ...asObject(hosts[name]), ...fields, name: undefined } }),
  );
}

export function syncProblems(): Problem[] {
  try {
    return rememberedHosts().flatMap(({ name, failure, forgotten }) =>
      !failure || forgotten ? [] : {
        what: `the automatic sync with ${name} failed at ${formatLocal(failure.time)}: ${failure.message}`,
        fix: "run xmarks sync, or drop the host with xmarks sync HOST --forget",
      }
    );
  } catch (error) {
    return [{ what: messageOf(error), fix: "edit the file; nothing is synced until then" }];
  }
}
