import { delay } from "@std/async";
import { type RunOptions, type Sandbox, waitFor } from "./sandbox.ts";

/** A real terminal: one tmux server with one pane, ended with the sandbox. */
export class Terminal {
  private constructor(readonly box: Sandbox, readonly socket: string) {}

  static async open(
    box: Sandbox,
    argv: string[],
    { columns = 100, rows = 40, ...options }: RunOptions & { columns?: number; rows?: number } = {},
  ) {
    const terminal = new Terminal(box, `${box.root}/tmux-${crypto.randomUUID().slice(0, 8)}`);
    const size = ["-x", String(columns), "-y", String(rows)];
    const config = box.write(
      `${box.root}/tmux.conf`,
      "set -g remain-on-exit on\nset -g status off\nset -g default-terminal screen-256color\n",
    );
    await box.ok(
      ["tmux", "-u", "-f", config, "-S", terminal.socket, "new-session", "-d", ...size, "env", ...argv],
      options,
    );
    box.cleanups.push(() => terminal.tmux("kill-server"));
    return terminal;
  }

  tmux(...args: string[]) {
    return this.box.run(["tmux", "-u", "-S", this.socket, ...args]);
  }

  async type(text: string) {
    await this.tmux("send-keys", "-l", "--", text.replace(/;$/, "\\;"));
  }

  /** Keys by tmux's names, such as Enter, Tab or C-r. */
  async press(...keys: string[]) {
    await this.tmux("send-keys", ...keys);
  }

  /** Agents take an Enter that comes with the text as part of a paste, so they need a pause. */
  async enter(text: string, pause = 0) {
    await this.type(text);
    await delay(pause);
    await this.press("Enter");
  }

  async screen(...flags: string[]) {
    return (await this.tmux("capture-pane", "-p", ...flags)).stdout.trimEnd();
  }

  /** Waits until the screen shows the text, and returns the screen. */
  async shows(expected: string | RegExp) {
    let screen = "";
    await waitFor(() => `${expected} on this screen:\n${screen}`, async () => {
      screen = await this.screen();
      return typeof expected === "string" ? screen.includes(expected) : expected.test(screen);
    });
    return screen;
  }
}
