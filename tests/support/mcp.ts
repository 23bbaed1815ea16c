// A client for `xmarks mcp`.
import { parseLines, type RunOptions, type Sandbox, toLines } from "./sandbox.ts";

export const request = (id: unknown, method: string, params?: unknown) => ({ jsonrpc: "2.0", id, method, params });

export const toolCall = (name: string, input: unknown, meta?: object) =>
  request(1, "tools/call", { name, arguments: input, _meta: meta });

/** The responses of a server that is sent these messages and then the end of its input. */
export async function exchange(box: Sandbox, flags: string[], messages: unknown[], options: RunOptions = {}) {
  return parseLines(await box.ok(["xmarks", "mcp", ...flags], { ...options, stdin: toLines(messages) }));
}

/** A function that gives the text of one tool's answer to this agent. */
export function toolsOf(box: Sandbox, agent: string, options: RunOptions = {}) {
  return async (name: string, input: object, meta?: object): Promise<string> => {
    const [{ result }] = await exchange(box, ["--agent", agent], [toolCall(name, input, meta)], options);
    return result.content[0].text;
  };
}

/** A server that keeps running between calls. */
export function startServer(box: Sandbox, cwd: string) {
  const child = new Deno.Command("/usr/bin/env", {
    args: ["xmarks", "mcp", "--agent", "claude"],
    cwd,
    clearEnv: true,
    env: box.env,
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const [writer, reader] = [child.stdin.getWriter(), child.stdout.pipeThrough(new TextDecoderStream()).getReader()];
  box.cleanups.push(() => Promise.all([writer.close(), reader.cancel(), child.status]));
  const call = async (name: string, input: object): Promise<string> => {
    await writer.write(new TextEncoder().encode(toLines([toolCall(name, input)])));
    let line = "";
    while (!line.endsWith("\n")) line += (await reader.read()).value ?? "ended\n";
    return JSON.parse(line).result.content[0].text;
  };
  return { pid: child.pid, call };
}
