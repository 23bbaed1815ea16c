import { requireAgent } from "../agents/registry.ts";
import { Index } from "./db/database.ts";
import { EVENT_TABLES, SCHEMA } from "./db/schema.ts";
import { Changes } from "./refresh/changes.ts";
import { ingestFile } from "./refresh/read_file.ts";
import { claim, type Order, type Report } from "./refresh/second_thread.ts";

interface ThreadScope {
  onmessage(message: MessageEvent<Order>): void;
  postMessage(answer: Report | "ready"): void;
}

/** Says that it is ready, and answers one order. */
export function serveReadings(): void {
  const scope = globalThis as unknown as ThreadScope;
  scope.onmessage = async ({ data: order }) => scope.postMessage(await readShare(order));
  scope.postMessage("ready");
}

async function readShare({ path, files, unclaimed, deleted }: Order): Promise<Report> {
  const index = await Index.create(path);
  index.exec(`PRAGMA journal_mode = OFF; PRAGMA cache_size = -4000; BEGIN; ${SCHEMA}`);
  // Copies are told from originals when the two indexes are joined.
  for (const table of EVENT_TABLES) index.exec(`DROP INDEX ${table}_originals`);
  const changes = new Changes(deleted);
  const read = [];
  while (claim(unclaimed)) {
    const { tool, info, ...tracked } = files.pop()!;
    if (await ingestFile(index, changes, { ...tracked, source: requireAgent(tool) }, info)) read.push(tracked.id);
  }
  index.exec("COMMIT");
  index.close();
  return { read, sessions: changes.sessions };
}
