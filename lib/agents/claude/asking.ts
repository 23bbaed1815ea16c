import { asText, isObject, parseObject } from "../../core/json.ts";
import { type Asking, CallNotMade } from "../agent.ts";
import { accountEnv } from "./home.ts";

export const asking: Asking = {
  route: async (session, inHook) => (await import("lib/agents/claude/route.ts")).route(session, inHook),
  command: (session, { instructions, model = "haiku", schema }) => ({
    // `--bare` would break OAuth log-ins. `--tools` takes many values, so a flag must follow it.
    argv: ["claude", "-p", "--model", model, "--safe-mode", "--tools", "", "--no-session-persistence"].concat(
      ["--system-prompt", instructions, "--output-format", "json", "--json-schema", JSON.stringify(schema)],
    ),
    env: { ...accountEnv(session), CLAUDE_CODE_MAX_RETRIES: "2", CLAUDECODE: null, CLAUDE_CODE_SESSION_ID: null },
  }),
  answer(stdout) {
    const reply = parseObject(stdout);
    if (reply?.is_error !== true && isObject(reply?.structured_output)) return reply.structured_output;
    if (/not logged in|\/login/i.test(asText(reply?.result) ?? stdout)) {
      throw new CallNotMade("claude has no log-in outside the session, as when that used CLAUDE_CODE_OAUTH_TOKEN");
    }
    throw new Error(`claude gave no answer: ${asText(reply?.result) ?? (stdout.trim() || "it printed nothing")}`);
  },
};
