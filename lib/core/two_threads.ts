// Shares a long list of tasks with a second thread, which runs the same script. `runProgram` tells it by its name.

interface Order<Task> {
  tasks: Task[];
  /** How many tasks have been `CLAIMED` and how many results `USED`, in shared memory. */
  counts: Int32Array;
}

const [CLAIMED, USED] = [0, 1];
/** If results come faster than they are used, the second thread waits, so that they do not fill the memory. */
const MOST_UNUSED = 128;

/** A task's number and its result. Flat arrays cross threads several times faster than objects do. */
type Delivery<Result> = [nth: number, result: Result | undefined] | "ready";

export interface Sharing<Task, Result> {
  /** The name under which `runProgram` calls `serveTasks`. */
  thread: string;
  tasks: Task[];
  /** What the second thread does too. */
  work(task: Task): Promise<Result>;
  /** Gets each result on the main thread, in the order of the tasks. There is none if the work threw. */
  use(nth: number, result: Result | undefined): Promise<void> | void;
}

/** Returns how many tasks the second thread did. If it cannot start or dies, the main one does the rest. */
export async function shareTasks<Task, Result>({ thread, tasks, work, use }: Sharing<Task, Result>): Promise<number> {
  // The first task is always the second thread's.
  const counts = new Int32Array(new SharedArrayBuffer(8));
  counts[CLAIMED] = 1;
  const results = new Map<number, Result | undefined>();
  const workHere = async (nth: number): Promise<void> => {
    results.set(nth, await work(tasks[nth]).catch(() => undefined));
  };
  let news = Promise.withResolvers<void>(), delivered = 0, hasDied = false;
  const worker = new Worker(Deno.mainModule, { type: "module", name: thread });
  worker.onmessage = ({ data }: MessageEvent<Delivery<Result>>) => {
    if (data === "ready") return worker.postMessage({ tasks, counts } satisfies Order<Task>);
    results.set(...data);
    delivered++;
    news.resolve();
  };
  worker.onerror = (error) => {
    error.preventDefault();
    hasDied = true;
    news.resolve();
  };
  try {
    for (let next = 0; next < tasks.length; next++) {
      while (!results.has(next)) {
        // Messages arrive only on a turn of the event loop. A timer would load Node's layer, and take a millisecond.
        await Deno.lstat("/");
        if (results.has(next)) break;
        const nth = hasDied ? next : Atomics.add(counts, CLAIMED, 1);
        await (nth < tasks.length ? workHere(nth) : (news = Promise.withResolvers()).promise);
      }
      await use(next, results.get(next));
      results.delete(next);
      Atomics.store(counts, USED, next + 1);
      Atomics.notify(counts, USED);
    }
    return delivered;
  } finally {
    worker.terminate();
  }
}

/** What the second thread runs. */
export function serveTasks<Task>(work: (task: Task) => Promise<unknown>): void {
  const scope = globalThis as unknown as {
    onmessage(message: MessageEvent<Order<Task>>): void;
    postMessage(delivery: Delivery<unknown>): void;
  };
  scope.onmessage = async ({ data: { tasks, counts } }) => {
    for (let nth = 0; nth < tasks.length; nth = Atomics.add(counts, CLAIMED, 1)) {
      for (let used; nth - (used = Atomics.load(counts, USED)) > MOST_UNUSED;) Atomics.wait(counts, USED, used);
      scope.postMessage([nth, await work(tasks[nth]).catch(() => undefined)]);
    }
  };
  scope.postMessage("ready");
}
