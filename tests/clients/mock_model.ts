// A scripted model behind the APIs that the clients speak.
import type { Sandbox } from "../support/sandbox.ts";

/** One reply: a text, or a call of the client's tool with that name. Codex's `exec` takes a script. */
export type Move = { text: string } | { tool: string; input?: object; script?: string; namespace?: string };

/** What a request shows of the conversation: the user's texts, and null for each tool result. */
export type Turns = (string | null)[];

/** One API. `play` gives the next move for a conversation. Undefined for requests that are not its own. */
// deno-lint-ignore no-explicit-any
export type Protocol = (path: string, body: any, play: (turns: Turns) => Move) => Response | undefined;

export class MockModel {
  /** Every request's body, as text. */
  readonly requests: string[] = [];
  /** For a phrase in a prompt, the moves to play in order. */
  readonly script: Record<string, Move[]> = {};
  readonly url: string;

  constructor(box: Sandbox, protocols: Protocol[]) {
    const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
      const text = await request.text();
      const body = text.startsWith("{") ? JSON.parse(text) : {};
      for (const protocol of protocols) {
        const response = protocol(new URL(request.url).pathname, body, (turns) => this.#play(turns));
        if (response) return this.requests.push(text), response;
      }
      return Response.json({}, { status: 404 });
    });
    this.url = `http://127.0.0.1:${server.addr.port}`;
    box.cleanups.push(() => server.shutdown());
  }

  #play(turns: Turns): Move {
    const phraseIn = (text: string | null) => Object.keys(this.script).find((phrase) => text?.includes(phrase));
    // Clients add reminders after a prompt, so the prompt is the last text that is not markup.
    const at = turns.findLastIndex((text) =>
      text !== null && (!text.trimStart().startsWith("<") || text.includes("<task-notif"))
    );
    const results = turns.slice(at).filter((text) => text === null).length;
    return this.script[phraseIn(turns[at]) ?? ""]?.[results] ?? { text: "Done." };
  }
}

export function eventStream(events: ({ type: string } & Record<string, unknown>)[]) {
  const text = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return new Response(text, { headers: { "content-type": "text/event-stream" } });
}

export const newId = (prefix: string) => `${prefix}_${crypto.randomUUID().replaceAll("-", "")}`;
