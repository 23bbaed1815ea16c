import { pack, type Packed, type ReadingOrder, recordAll } from "./recording.ts";

interface ThreadScope {
  onmessage(message: MessageEvent<ReadingOrder[]>): void;
  postMessage(answer: Packed): void;
}

/** Says that it is ready, then answers each batch of orders in turn. */
export function serveReadings(): void {
  const scope = globalThis as unknown as ThreadScope;
  let previous = Promise.resolve();
  scope.onmessage = ({ data: orders }) => {
    previous = previous.then(async () => scope.postMessage(pack(await recordAll(orders))));
  };
  scope.postMessage(pack([]));
}
