import { requireAgent } from "../../agents/registry.ts";
import { UsageError } from "../../core/errors.ts";
import { quotePosix } from "../../core/quote.ts";
import { callerOfAgent, callerOfCommand } from "../../recall/caller.ts";
import type { Input, Spelling } from "../../recall/request.ts";
import { callTool, PARAMETERS, type Tool, TOOLS } from "../../recall/tools.ts";
import type { Command, Flag } from "../command.ts";
import { print } from "../view/terminal.ts";

export const command: Command = {
  about: "Look up earlier sessions as an agent does, in short answers that say how to get more. An agent is given " +
    "its own account's sessions, and every agent's in a repository where handoff logs are on.",
  flags: [],
  subcommands: Object.fromEntries(TOOLS.map((tool) => [tool.name, subcommandOf(tool)])),
  run() {
    throw new UsageError("say search, read or commands; see --help");
  },
};

const asCommandLine: Spelling = (tool, { session, ...others }) => {
  const flags = Object.entries(others).filter(([, value]) => value).map(([name, value]) =>
    value === true ? `--${name}` : `--${name} ${quotePosix(String(value))}`
  );
  return ["xmarks recall", tool, ...session ? [quotePosix(session)] : [], ...flags].join(" ");
};

function flagOf(name: keyof Input): Flag {
  const { type, help } = PARAMETERS[name];
  return { name, help, value: { string: "TEXT", integer: "N", boolean: undefined }[type] };
}

function subcommandOf(tool: Tool): Command {
  const [operand, ...others] = tool.parameters;
  const asAgent = "outside any agent, answer as to this one";
  const help = others.includes("agent") ? `${PARAMETERS.agent.help}; ${asAgent}` : asAgent;
  const flags: Flag[] = [
    ...others.filter((name) => name !== "agent").map(flagOf),
    { name: "agent", value: "NAME", complete: "agent", help },
  ];
  return {
    operands: operand === "session" ? "HASH" : tool.required ? "WORD…" : "[WORD…]",
    maxWords: operand === "session" ? 1 : Infinity,
    complete: operand === "session" ? "hash" : undefined,
    about: tool.description,
    flags,
    async run(args, store) {
      const given = Object.fromEntries(
        flags.map(({ name, value }) => [name, value ? args.text(name) : args.has(name)]),
      );
      await store.check("everything");
      let caller = await callerOfCommand(store);
      if (caller.isPerson && args.has("agent")) {
        caller = await callerOfAgent(store, { agent: requireAgent(args.text("agent")!), dir: caller.dir });
        given.agent = undefined;
      }
      print(await callTool(store, caller, tool, { ...given, [operand]: args.allWords.join(" ") }, asCommandLine));
    },
  };
}
