// deno-lint-ignore-file no-explicit-any
// Gemini CLI, opencode and Copilot CLI, each prepared to talk to a scripted model.
import { ROOT, type Sandbox } from "../support/sandbox.ts";
import { useClients } from "./harness.ts";
import { MockModel, newId, type Protocol } from "./mock_model.ts";

export function dataStream(chunks: unknown[]) {
  const text = chunks.map((chunk) => `data: ${typeof chunk === "string" ? chunk : JSON.stringify(chunk)}\n\n`).join("");
  return new Response(text, { headers: { "content-type": "text/event-stream" } });
}

const generateContent: Protocol = (path, body, play) => {
  if (path.endsWith(":countTokens")) return Response.json({ totalTokens: 1 });
  if (!/generateContent$/i.test(path)) return undefined;
  const turns = body.contents.filter(({ role }: any) => role === "user").flatMap(({ parts }: any) => parts)
    .flatMap((part: any) => part.functionResponse ? [null] : part.text?.replace(/^<hook_context>.*>\n/s, "") ?? []);
  const move = body.tools?.length ? play(turns) : { text: "Done." };
  const part = "text" in move ? move : { functionCall: { name: move.tool, args: move.input } };
  const answer = {
    candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
    // Gemini compresses a conversation only if that saves tokens.
    usageMetadata: { promptTokenCount: 50_000, candidatesTokenCount: 1, totalTokenCount: 50_001 },
  };
  return path.includes(":stream") ? dataStream([answer]) : Response.json(answer);
};

export const chatCompletions: Protocol = (path, body, play) => {
  if (!path.endsWith("/chat/completions")) return undefined;
  const textOf = (content: any) =>
    typeof content === "string" ? content : content.map(({ text }: any) => text).join("");
  const turns = body.messages.flatMap(({ role, content }: any) =>
    role === "tool" ? [null] : role === "user" ? [textOf(content).replace(/^<current_datetime>.*\n/, "")] : []
  );
  const move = body.tools?.length ? play(turns) : { text: "Mock title" };
  const call = "tool" in move && { name: move.tool, arguments: JSON.stringify(move.input) };
  const message = "text" in move ? { role: "assistant", content: move.text } : {
    role: "assistant",
    content: null,
    tool_calls: [{ index: 0, id: newId("call"), type: "function", function: call }],
  };
  const common = { id: newId("chatcmpl"), created: 1, model: body.model };
  const finish_reason = call ? "tool_calls" : "stop";
  const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
  if (!body.stream) return Response.json({ ...common, choices: [{ index: 0, message, finish_reason }], usage });
  return dataStream([
    { ...common, choices: [{ index: 0, delta: message }] },
    { ...common, choices: [{ index: 0, delta: {}, finish_reason }], usage },
    "[DONE]",
  ]);
};

/** Its shell tool is `run_shell_command`. */
export function useGemini(box: Sandbox) {
  useClients(box);
  const model = new MockModel(box, [generateContent]);
  Object.assign(box.env, { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: model.url, GEMINI_CLI_NO_RELAUNCH: "1" });
  const settings = {
    security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    model: { name: "gemini-2.5-flash" },
  };
  box.write(".gemini/settings.json", JSON.stringify(settings));
  return model;
}

/** Its shell tool is `bash`. */
export function useOpencode(box: Sandbox) {
  useClients(box);
  const model = new MockModel(box, [chatCompletions]);
  for (const part of ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS"]) box.env[`OPENCODE_DISABLE_${part}`] = "1";
  const options = { baseURL: `${model.url}/v1`, apiKey: "dummy" };
  const provider = { mock: { npm: "@ai-sdk/openai-compatible", options, models: { m1: {} } } };
  box.write(".config/opencode/opencode.json", JSON.stringify({ provider, model: "mock/m1" }));
  box.mkdir(".local/share/opencode");
  return model;
}

/** Puts opencode 2 in the place of version 1, as its installer does. Its shell tool is `shell`. */
export function upgradeOpencode(box: Sandbox) {
  box.env.PATH = `${ROOT}/.toolchain/opencode2/node_modules/.bin:${box.env.PATH}`;
}

/** Its shell tool is `bash`. */
export function useCopilot(box: Sandbox) {
  useClients(box);
  const model = new MockModel(box, [chatCompletions]);
  Object.assign(box.env, {
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`,
    COPILOT_PROVIDER_API_KEY: "dummy",
    COPILOT_MODEL: "mock-model",
  });
  box.mkdir(".copilot");
  return model;
}
