import { loadAgent } from "../../agents/registry.ts";
import { activeHome } from "../../agents/shared/homes.ts";
import { UsageError } from "../../core/errors.ts";
import { absolute, workingDirIfAny } from "../../core/paths.ts";
import { serve } from "../../mcp/json_rpc.ts";
import { Server } from "../../mcp/server.ts";
import { TOOLS } from "../../recall/tools.ts";
import { hasServer } from "../../setup/mcp_servers.ts";
import type { Command } from "../command.ts";
import { print, tell } from "../view/terminal.ts";

export const command: Command = {
  about: "Serve an agent the tools search, read and commands, by the Model Context Protocol on stdin and stdout. " +
    "`xmarks setup` has each agent start this, and `xmarks recall` gives the same answers in a shell.",
  flags: [
    { name: "agent", value: "NAME", complete: "agent", help: "the agent that asks, which decides what it may see" },
    { name: "home", value: "DIR", complete: "dir", help: "its account's folder, unless its own variable names one" },
    { name: "plugin" },
  ],
  async run(args, store) {
    if (!args.has("agent")) throw new UsageError("name the agent that asks, as in --agent claude");
    const agent = await loadAgent(args.text("agent")!);
    const home = args.has("home") ? absolute(args.text("home")!) : undefined;
    // Each call opens a Store of its own.
    store[Symbol.dispose]();
    // The plugin always starts its server. If setup has registered one too, this one offers no tools.
    const tools = args.has("plugin") && hasServer({ agent, home: activeHome(agent.homes) }) ? [] : TOOLS;
    const warn = (message: string): void => tell(`xmarks mcp: ${message}`);
    const server = new Server({ agent, home, dir: workingDirIfAny() }, tools, warn);
    await serve(Deno.stdin.readable, print, (method, params) => server.handle(method, params));
  },
};
