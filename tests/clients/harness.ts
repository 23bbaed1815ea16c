// deno-lint-ignore-file no-explicit-any
import { assertEquals } from "@std/assert";
import { delay } from "@std/async";
import { ROOT, type Sandbox, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { eventStream, MockModel, type Move, newId, type Protocol } from "./mock_model.ts";

const KEY = "dummy-key-for-the-mock-0123456789";

/** Puts the real clients on the sandbox's PATH. Refuses to run where they could reach a network. */
export function useClients(box: Sandbox) {
  const outward = Deno.networkInterfaces().filter(({ name }) => name !== "lo");
  assertEquals(outward, [], "the real clients run only through `make test-clients`");
  if (box.env.PATH.includes("/clients/")) return;
  box.env.PATH += `:${ROOT}/.toolchain/clients/node_modules/.bin:${ROOT}/.toolchain/crush/bin`;
}

/** The output of a command that must succeed, once the jobs that it started are over. It may write to stderr. */
export async function succeed(box: Sandbox, argv: string[], cwd?: string) {
  const { code, stdout, stderr } = await box.run(argv, { cwd });
  assertEquals(code, 0, `${argv.join(" ")}\n${stdout}${stderr}`);
  await box.settled();
  return stdout;
}

/** Fills a JSON schema: `given` values, else one mock string per field. */
function answerFor(schema: any, given: Record<string, unknown>) {
  return Object.fromEntries(
    Object.entries<any>(schema.properties).map(([name, field]) => {
      const filler = field.enum?.[0] ?? { array: [`mock ${name}`], boolean: true }[field.type as string] ??
        `mock ${name}`;
      return [name, given[name] ?? filler];
    }),
  );
}

export function anthropic(structured: Record<string, unknown>): Protocol {
  return (path, body, play) => {
    if (!path.endsWith("/v1/messages")) return undefined;
    const blocks = body.messages.filter((message: any) => message.role === "user")
      .flatMap(({ content }: any) => typeof content === "string" ? [{ text: content }] : content);
    const turns = blocks.flatMap((block: any) => block.type === "tool_result" ? [null] : block.text ?? []);
    const output = body.tools?.find((tool: any) => tool.name === "StructuredOutput");
    const format = body.output_config?.format;
    const move: Move = format
      ? { text: JSON.stringify(answerFor(format.schema, {})) }
      : output && !turns.includes(null)
      ? { tool: output.name, input: answerFor(output.input_schema, structured) }
      : body.tools?.length && !output
      ? play(turns)
      : { text: "Done." };
    const [block, delta] = "text" in move ? [{ type: "text", text: "" }, { type: "text_delta", text: move.text }] : [
      { type: "tool_use", id: newId("toolu"), name: move.tool, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(move.input) },
    ];
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: newId("msg"), type: "message", role: "assistant", model: body.model, content: [], usage };
    return eventStream([
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: "text" in move ? "end_turn" : "tool_use" }, usage },
      { type: "message_stop" },
    ]);
  };
}

const responses: Protocol = (path, body, play) => {
  if (!path.endsWith("/responses")) return undefined;
  const move = play(
    body.input.flatMap((item: any) =>
      item.type?.endsWith("_output")
        ? [null]
        : item.role === "user"
        ? item.content.map((part: any) => part.text ?? "")
        : []
    ),
  );
  const item = "text" in move
    ? { type: "message", role: "assistant", id: newId("msg"), content: [{ type: "output_text", text: move.text }] }
    : move.script
    ? { type: "custom_tool_call", call_id: newId("call"), name: move.tool, input: move.script }
    : {
      type: "function_call",
      call_id: newId("call"),
      namespace: move.namespace,
      name: move.tool,
      arguments: JSON.stringify(move.input),
    };
  const response = { id: newId("resp"), usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
  return eventStream([
    { type: "response.created", response },
    { type: "response.output_item.done", item },
    { type: "response.completed", response },
  ]);
};

/** Prepares Claude Code, with `dir` trusted. `structured` gives fields of its answers to `--json-schema`. */
export function useClaude(box: Sandbox, dir: string, structured: Record<string, unknown> = {}) {
  useClients(box);
  const model = new MockModel(box, [anthropic(structured)]);
  Object.assign(box.env, { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: model.url });
  box.env.CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = "1";
  box.write(".claude/settings.json", JSON.stringify({ permissions: { allow: ["Bash"], defaultMode: "default" } }));
  box.write(
    ".claude.json",
    JSON.stringify({
      hasCompletedOnboarding: true,
      hasSeenAutoDefaultNudge: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)] },
      projects: { [dir]: { hasTrustDialogAccepted: true } },
    }),
  );
  return model;
}

/** Prepares Codex, with `dir` trusted. Its shell tool is `exec_command`, with `cmd`. */
export function useCodex(box: Sandbox, dir: string) {
  useClients(box);
  const model = new MockModel(box, [responses]);
  box.env.MOCK_KEY = KEY;
  box.write(
    ".codex/config.toml",
    [
      'model = "gpt-5.5"\nmodel_provider = "mock"\napproval_policy = "never"\nsandbox_mode = "danger-full-access"',
      "check_for_update_on_startup = false",
      `[model_providers.mock]\nname = "mock"\nbase_url = "${model.url}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"`,
      `[projects.${JSON.stringify(dir)}]\ntrust_level = "trusted"`,
      '[notice.model_migrations]\n"gpt-5.5" = "gpt-6-sol"\n',
    ].join("\n"),
  );
  return model;
}

/** Accepts the registered hooks in Codex's own screen, as a user must. */
export async function trustCodexHooks(box: Sandbox, dir: string) {
  const terminal = await Terminal.open(box, ["codex", "--no-daemon"], { cwd: dir });
  await terminal.shows("Trust all and continue");
  // Keys that come too early are dropped.
  await waitFor("the choice to move", async () => {
    await terminal.press("Down");
    await delay(300);
    return /› 2\. Trust all/.test(await terminal.screen());
  });
  await terminal.press("Enter");
  await waitFor("the trust to be saved", () => box.read(".codex/config.toml").includes("trusted_hash"));
  await terminal.tmux("kill-server");
}
