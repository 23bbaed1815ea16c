import { asObject, asText, parseObject } from "../../core/json.ts";
import { type Asking, CallNotMade } from "../agent.ts";

/** Codex has no single switch that turns all tools off. If it rejects one of these names, the call is not made. */
const FEATURES_OFF = ["hooks", "plugins", "apps", "shell_tool", "unified_exec", "shell_snapshot", "multi_agent"].concat(
  ["multi_agent_v2", "code_mode", "code_mode_only", "js_repl", "goals", "memories", "view_image", "image_generation"],
  ["sleep_tool", "tool_suggest", "browser_use", "computer_use", "unbounded_connection_retries"],
);
const SETTINGS = [
  'web_search="disabled"',
  "notify=[]",
  "agents.enabled=false",
  "tools.experimental_request_user_input.enabled=false",
  "skills.include_instructions=false",
  "include_permissions_instructions=false",
  "include_environment_context=false",
  'developer_instructions=""',
  'model_reasoning_effort="low"',
];
/**
 * Codex gives each model in its catalog some tools that no setting removes, so we pass a catalog with no real model.
 */
const EMPTY_CATALOG = `{"models": [{
  "slug": "none", "display_name": "none", "visibility": "hide", "priority": 1, "supported_in_api": true,
  "base_instructions": "", "shell_type": "disabled", "experimental_supported_tools": [],
  "supported_reasoning_levels": [], "supports_reasoning_summaries": false, "supports_parallel_tool_calls": false,
  "support_verbosity": false, "truncation_policy": {"mode": "tokens", "limit": 10000}
}]}`;

export const asking: Asking = {
  models: /^(?:gpt|o\d|codex)/i,
  cost: "one call of up to about 5,000 tokens to the session's own model, on its Codex account",
  route: async (session, inHook) => (await import("lib/agents/codex/route.ts")).route(session, inHook),
  async command({ home, transcript }, question, folder) {
    const { modelOf, userConfig } = await import("lib/agents/codex/route.ts");
    const config = userConfig(home) ?? {};
    // Only the model that the session used is sure to exist on its server.
    const model = question.model ?? modelOf(transcript) ?? asText(config.model);
    if (!model) throw new CallNotMade('the session\'s model is unknown; name one in "summary.model"');
    const fileWith = (name: string, text: string): string => {
      Deno.writeTextFileSync(`${folder}/${name}`, text);
      return `${folder}/${name}`;
    };
    const servers = Object.keys(asObject(config.mcp_servers)).map((name) => `${JSON.stringify(name)}={enabled=false}`);
    const settings = [
      ...SETTINGS,
      ...FEATURES_OFF.map((name) => `features.${name}=false`),
      `mcp_servers={${servers.join(",")}}`,
      `model_instructions_file=${JSON.stringify(fileWith("instructions.md", question.instructions))}`,
      `model_catalog_json=${JSON.stringify(fileWith("catalog.json", EMPTY_CATALOG))}`,
    ];
    return {
      argv: [
        ...["codex", "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "--json"],
        ...[`--model=${model}`, "--output-schema", fileWith("schema.json", JSON.stringify(question.schema))],
        ...settings.flatMap((setting) => ["-c", setting]),
        "-",
      ],
      env: { CODEX_HOME: home, CODEX_THREAD_ID: null, CODEX_SESSION_ID: null },
    };
  },
  answer(stdout) {
    const events = stdout.split("\n").map((line) => parseObject(line) ?? {});
    const reply = events.map(({ item }) => asObject(item)).findLast(({ type }) => type === "agent_message");
    // A server that ignores the schema may put the answer in a code fence.
    const answer = parseObject(/\{.*\}/s.exec(asText(reply?.text) ?? "")?.[0] ?? "");
    if (answer) return answer;
    const failure = events.map(({ error, message }) => asText(asObject(error).message ?? message)).findLast(Boolean);
    throw new Error(
      `codex gave no answer: ${failure ?? asText(reply?.text) ?? (stdout.trim() || "it printed nothing")}`,
    );
  },
};
