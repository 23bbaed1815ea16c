import { toBytes } from "../../lib/core/files.ts";
import { commandInHome, median } from "./timer.ts";

/** Median milliseconds from a request for a search to its answer, in a server that is already running. */
export async function timeMcpSearch(home: string, query: string, runs: number): Promise<number> {
  const server = commandInHome(home, "exec xmarks mcp --agent claude", { stdin: "piped", stdout: "piped" }).spawn();
  const [input, output] = [server.stdin.getWriter(), server.stdout.pipeThrough(new TextDecoderStream()).getReader()];
  const times = [];
  for (let id = 0; id <= runs; id++) {
    const request = { jsonrpc: "2.0", id, method: "tools/call", params: { name: "search", arguments: { query } } };
    const start = performance.now();
    await input.write(toBytes(`${JSON.stringify(request)}\n`));
    let answer = "";
    while (!answer.endsWith("\n")) answer += (await output.read()).value ?? "\n";
    times.push(performance.now() - start);
    if (!answer.includes("## session")) throw new Error(`the server found nothing for "${query}": ${answer}`);
  }
  await input.close();
  await server.status;
  return median(times.slice(1));
}
