import type { Reading } from "../source.ts";
import { Audience } from "./audience.ts";
import { BuiltIns } from "./built_ins.ts";
import { Commands } from "./commands.ts";
import { Context } from "./context.ts";
import { ModelCalls } from "./model_calls.ts";
import { Queue } from "./queue.ts";
import { Rewinds } from "./rewinds.ts";
import { ToolCalls } from "./tool_calls.ts";

/** The parts of the reader. Each follows one aspect of a transcript, and keeps its own state between passes. */
export interface Parts {
  context: Context;
  audience: Audience;
  builtIns: BuiltIns;
  calls: ModelCalls;
  commands: Commands;
  queue: Queue;
  rewinds: Rewinds;
  tools: ToolCalls;
}

export function partsFor(reading: Reading): Parts {
  const context = new Context(reading);
  const [audience, commands] = [new Audience(context), new Commands(context)];
  return {
    context,
    audience,
    commands,
    builtIns: new BuiltIns(context),
    calls: new ModelCalls(context),
    queue: new Queue(context),
    rewinds: new Rewinds(context),
    tools: new ToolCalls(context, commands, audience),
  };
}
