export const READER_THREAD: string = "xmarks-reader";

export function isReaderThread(): boolean {
  return (globalThis as { name?: string }).name === READER_THREAD;
}

let threadModule: string | undefined;

/** Threads load the main module again, so they are possible only under an entry point that expects them. */
export function allowReaderThreads(): void {
  threadModule = Deno.mainModule;
}

export function readerThreadModule(): string | undefined {
  return threadModule;
}
