import { assert } from "@std/assert";
import { findProgram } from "../../lib/core/processes.ts";
import { type Sandbox, waitFor } from "../support/sandbox.ts";

/** One tab of headless Chromium, driven through its DevTools protocol and closed with the sandbox. */
export class Browser {
  /** Every address that the tab has asked for. */
  readonly requests: string[] = [];
  #replies = new Map();

  private constructor(readonly socket: WebSocket) {
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.method === "Network.requestWillBeSent") this.requests.push(message.params.request.url);
      this.#replies.get(message.id)?.(message);
    };
  }

  static async open(box: Sandbox) {
    const program = ["chromium", "chromium-browser", "google-chrome"].map(findProgram).find(Boolean);
    assert(program, "this test needs Chromium on PATH");
    const profile = box.mkdir("browser");
    const { child, result } = box.spawn([
      program,
      ...["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"],
      ...["--disable-component-update", "--disable-sync", "--remote-debugging-port=0", `--user-data-dir=${profile}`],
      // Chromium does not start as root with its sandbox.
      ...Deno.uid() === 0 ? ["--no-sandbox"] : [],
      "about:blank",
    ]);
    box.cleanups.push(() => (child.kill(), result));
    const portFile = `${profile}/DevToolsActivePort`;
    const port = await waitFor("Chromium", () => box.exists(portFile) && parseInt(box.read(portFile)));
    const tab = await (await fetch(`http://127.0.0.1:${port}/json/new`, { method: "PUT" })).json();
    const browser = new Browser(new WebSocket(tab.webSocketDebuggerUrl));
    await new Promise((resolve) => browser.socket.onopen = resolve);
    box.cleanups.push(() => new Promise((resolve) => (browser.socket.onclose = resolve, browser.socket.close())));
    for (const domain of ["Network", "Page"]) await browser.send(`${domain}.enable`);
    return browser;
  }

  async send(method: string, params: object = {}) {
    const id = this.#replies.size + 1;
    const { promise, resolve } = Promise.withResolvers<MessageEvent["data"]>();
    this.#replies.set(id, resolve);
    this.socket.send(JSON.stringify({ id, method, params }));
    const { result, error } = await promise;
    assert(!error && !result.exceptionDetails, `${method}: ${JSON.stringify(error ?? result)}`);
    return result;
  }

  async visit(path: string) {
    await this.send("Page.navigate", { url: `file://${path}` });
    await waitFor(path, () => this.value("location.protocol === 'file:' && document.readyState === 'complete'"));
  }

  async value(expression: string) {
    return (await this.send("Runtime.evaluate", { expression, returnByValue: true })).result.value;
  }

  /** The text that a reader can see. */
  text(): Promise<string> {
    return this.value("document.body.innerText");
  }

  async click(selector: string) {
    const element = `document.querySelector(${JSON.stringify(selector)})`;
    const { x, y } = await this.value(`${element}.scrollIntoView(), ${element}.getClientRects()[0].toJSON()`);
    for (const type of ["mousePressed", "mouseReleased"]) {
      await this.send("Input.dispatchMouseEvent", { type, x: x + 5, y: y + 5, button: "left", clickCount: 1 });
    }
  }

  async screen(width: number, scheme: "light" | "dark") {
    await this.send("Emulation.setDeviceMetricsOverride", { width, height: 900, deviceScaleFactor: 1, mobile: false });
    await this.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] });
  }
}
