import { writeAll } from "../../core/files.ts";

const QUIET_MILLISECONDS = 500;
const REDRAW_MILLISECONDS = 100;
const CLEAR_LINE = "\r\x1b[K";

/** Shows on a terminal how far some work has come, once it has taken half a second. */
export class Progress {
  #nextDraw = Date.now() + QUIET_MILLISECONDS;
  #isShown = false;

  constructor(private readonly activity: string) {}

  readonly update = (done: number, total: number, activity: string = this.activity): void => {
    if (Date.now() < this.#nextDraw) return;
    this.#nextDraw = Date.now() + REDRAW_MILLISECONDS;
    this.#isShown = Deno.stderr.isTerminal();
    if (this.#isShown) writeAll(Deno.stderr, `${CLEAR_LINE}${activity}: ${done} of ${total}`);
  };

  end(): void {
    if (this.#isShown) writeAll(Deno.stderr, CLEAR_LINE);
    this.#isShown = false;
  }
}
