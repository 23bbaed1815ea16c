import { DAY, HOUR, MINUTE } from "../../lib/core/time.ts";
import type { Sandbox } from "../../tests/support/sandbox.ts";
import {
  type ClaudeSession,
  claudeSession,
  type CodexSession,
  codexSession,
  type SessionOptions,
} from "../../tests/support/sessions.ts";
import { spend } from "../../tests/support/usage.ts";

const OLDEST_ID = "7be04c19-52d8-4f0a-9c31-6e8a1d2b7f45";

/** Writes sample sessions into the home. Their ids are fixed, so that the demo can name them. */
export function writeSamples(box: Sandbox): void {
  const session = (id: string, project: string, age: number, more: SessionOptions = {}): SessionOptions => {
    return { id, dir: `src/${project}`, time: Date.now() - age, ...more };
  };
  const claude = (options: SessionOptions): ClaudeSession => lifelike(claudeSession(box, options), "claude-opus-4-5");
  const codex = (options: SessionOptions): CodexSession => lifelike(codexSession(box, options), "gpt-5.5");
  const title = (aiTitle: string): object => ({ type: "ai-title", aiTitle });

  claude(session(OLDEST_ID, "infra", 75 * DAY, { home: ".claude-work" }))
    .prompt("Plan the Postgres 17 upgrade with under a minute of downtime")
    .bash("psql -c 'select version()'")
    .reply("Logical replication fits: copy while live, then switch over. Sequences must be synced by hand.")
    .prompt("Rehearse it on staging, and retry the switchover if the lag is above a second")
    .bash("./scripts/rehearse-upgrade.sh staging", { job: "b41k7" })
    .raw(jobEnd("b41k7", 0))
    .reply("The rehearsal passed with 14 seconds of downtime.")
    .raw(title("Plan the Postgres 17 upgrade"));

  claude(session("3fa9c2e7-81b4-4d6e-a075-c94d20f1b368", "shop", 4.1 * DAY, { branch: "fix/refunds" }))
    .prompt("Some customers were refunded twice last night. Find out why")
    .bash("rg -n 'createRefund' src")
    .reply("The payment provider resends a webhook after 10 seconds, and the handler refunds again each time.")
    .prompt("Make the webhook safe to retry, with a test")
    .edit("src/webhooks/refund.ts")
    .bash("npm test -- refund", { exit: 1 })
    .edit("migrations/0042_refund_event_id.sql")
    .bash("npm test -- refund")
    .bash("git commit -am 'Refund once per event'", { output: "[fix/refunds 9d41e07] Refund once per event" })
    .reply("Each event id is now stored under a unique index, so a second delivery changes nothing.")
    .raw(title("Fix double refunds"));

  codex(session("01a2c4f0-6b1e-7a52-8d07-31f6b0c85d12", "api", 2.3 * DAY))
    .prompt("Add rate limiting to the public search endpoint")
    .edit("internal/http/limit.go")
    .bash("go test ./internal/http/...")
    .reply("Each API key gets a bucket of 60 requests a minute.")
    .prompt("Send a Retry-After header with the 429")
    .edit("internal/http/limit.go")
    .reply("Done: the header holds the seconds until the next token.");

  claude(session("c81d5a30-9e47-4b2c-b6f8-07a3e5d914c2", "shop", 1.2 * DAY))
    .prompt("결제 페이지가 모바일에서 깨지는 문제 고쳐줘")
    .edit("src/checkout/page.css")
    .bash("npx playwright test checkout --project=mobile", { job: "b77q2" })
    .raw(jobEnd("b77q2", 1))
    .reply("버튼 너비를 고쳤습니다. 스크린샷 테스트는 기준 이미지를 새로 만들어야 합니다.")
    .raw(title("모바일 결제 페이지 레이아웃 수정"));

  codex(session("01a2d31b-0c94-7e18-b2a6-5d70c3e4a97b", "blog", 5.5 * HOUR))
    .prompt("🚀 Write the release notes for 2.0")
    .bash("git log --oneline v1.9.0..HEAD")
    .edit("posts/release-2.0.md")
    .reply("The draft is in posts/release-2.0.md, with the breaking changes first.");

  claude(session("5d02e8b6-44a1-4c97-8f3e-b1c6a70d2e59", "api", 2 * HOUR, { headless: true }))
    .prompt("Review the staged diff for mistakes")
    .reply("No mistakes found.");

  const cart = claude(
    session("e46b17d8-2c05-49f3-91ad-8f52c7e03b64", "shop", 19.5 * MINUTE, { branch: "fix/cart-test" }),
  )
    .prompt("The cart test fails about one run in ten")
    .bash("npm run dev", { job: "b90x4" })
    .bash("npm test -- cart --repeat 50", { exit: 1 })
    .reply("It reads the total before the price request returns.")
    .prompt("Wait for the response instead of adding a retry")
    .edit("tests/cart.test.ts")
    .bash("npm test -- cart --repeat 50")
    .reply("All 50 runs pass.")
    .raw(title("Fix the flaky cart test"));
  cart.prompt("Push it").assistant({
    type: "tool_use",
    id: "toolu_push",
    name: "Bash",
    input: { command: "git push origin HEAD" },
  });
  markOpen(cart, Deno.pid, { status: "waiting", waitingFor: "permission prompt" }, 7 * MINUTE);

  const logs = claude(session("90b3f6a4-7d12-4e85-8c0b-2a6e4f1d9c57", "infra", 3 * MINUTE))
    .prompt("Move the access logs to cheaper storage after 30 days")
    .raw(title("Archive old access logs"));
  markOpen(logs, Deno.ppid, { status: "busy" }, 2 * MINUTE);
}

/** Has xmarks keep the oldest session, and then deletes its transcript, as Claude Code does after 30 days. */
export async function expireOldestSession(box: Sandbox): Promise<void> {
  await box.ok(["xs", OLDEST_ID, "Plan the Postgres 17 upgrade"]);
  box.remove(".claude-work/projects");
}

/** Writes the file that a running Claude Code keeps. `pid` must be a process that lasts as long as the demo. */
function markOpen(session: ClaudeSession, pid: number, state: object, age: number): void {
  const record = { pid, sessionId: session.id, cwd: session.dir, statusUpdatedAt: Date.now() - age, ...state };
  session.box.write(`.claude/sessions/${pid}.json`, JSON.stringify(record));
}

/** Has each of the session's replies take a few minutes and some tokens. */
function lifelike<T extends ClaudeSession | CodexSession>(session: T, model: string): T {
  const reply = session.reply.bind(session);
  return Object.assign(session, {
    reply(text: string): T {
      session.time += 3.5 * MINUTE;
      spend(session, [30 * text.length, 90 * text.length, 9000 * text.length, 400 * text.length], { model });
      return reply(text) as T;
    },
  });
}

function jobEnd(task: string, exitCode: number): object {
  const tags = `<task-id>${task}</task-id><status>${exitCode ? "failed" : "completed"}</status>` +
    `<summary>Background command ended (exit code ${exitCode})</summary>`;
  return { type: "queue-operation", content: `<task-notification>${tags}</task-notification>` };
}
