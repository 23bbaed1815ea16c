// Sessions with outputs and diffs.
import type { Sandbox } from "./sandbox.ts";
import { ClaudeSession, claudeSession, type CodexSession } from "./sessions.ts";

export const TOKEN = `ghp_${"Ab3".repeat(12)}`;
export const PRIVATE_KEY = [
  "-----BEGIN RSA PRIVATE KEY-----",
  ...Array(60).fill("keymaterial keymaterial"),
  "-----END RSA PRIVATE KEY-----",
].join("\n");

export const numbered = (count: number) => Array.from({ length: count }, (_, nth) => `line ${nth + 1}`).join("\n");

/** An edit whose diff is these lines, each with its sign. */
export function patch<Session extends ClaudeSession | CodexSession>(session: Session, file: string, lines: string[]) {
  const path = `${session.dir}/${file}`;
  const [oldLines, newLines] = ["+", "-"].map((other) => lines.filter((line) => line[0] !== other).length);
  if (session instanceof ClaudeSession) {
    const structuredPatch = [{ oldStart: 1, oldLines, newStart: 1, newLines, lines }];
    const result = { content: "updated", is_error: false };
    session.tool("Edit", { file_path: path }, result, { filePath: path, structuredPatch });
  } else {
    const unified_diff = `@@ -1,${oldLines} +1,${newLines} @@\n${lines.join("\n")}\n`;
    session.item({ type: "FileChange", changes: { [path]: { type: "update", unified_diff } } });
  }
  return session;
}

export const REPLY = `## What was wrong

The handler **refunded on every delivery**, and the provider *retries*. See \`refund.ts\` and [its guide](https://example.com/retries).

1. Store each event id
   - under a unique index
2. Return early ~~with 409~~ with 200

| Case | Before | After |
|---|--:|--:|
| One delivery | 1 | 1 |
| 재시도 \`x3\` | 3 | 1 |

> Deliveries can arrive out of order.

\`\`\`ts
if (await seen(event.id)) return ok();
\`\`\``;

/** A prompt that was rewound, then a plan, a correction, a failure, an edit, and a reply in Markdown. */
export function refundSession(box: Sandbox) {
  const session = claudeSession(box, { time: Date.parse("2026-07-20T10:00:00Z") });
  const say = (text: string, parentUuid: string | null) =>
    session.user(text, { origin: { kind: "human" }, parentUuid, uuid: text });
  const answer = (text: string, parentUuid: string) => {
    const message = { id: text, role: "assistant", content: [{ type: "text", text }] };
    session.raw(session.record({ message, type: "assistant" }, { parentUuid, uuid: text }));
  };
  say("Why is a refund paid twice?", null);
  answer("The webhook is not safe to retry.", "Why is a refund paid twice?");
  say("Turn retries off", "The webhook is not safe to retry.");
  answer("They are off.", "Turn retries off");
  say("Make it safe, with a test", "The webhook is not safe to retry.");
  const refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";
  session.tool("ExitPlanMode", { plan: "# Refund once\n\n- Keep the ids in memory" }, {
    content: `${refusal}Use the database`,
    is_error: true,
  }, `Error: ${refusal}Use the database`);
  session.bash("npm test -- refund", {
    exit: 1,
    output: "FAIL refund.test.ts\n  expected 1 refund, got 3\n\n1 failed",
  });
  patch(session, "src/refund.ts", [
    " export async function handle(event) {",
    "-  await refund(event);",
    "+  if (await seen(event.id)) return ok();",
    "+  await refundOnce(event);",
    " }",
  ]);
  return session.bash("npm test", { output: `${numbered(3)}\n12 passed` }).reply(REPLY);
}
