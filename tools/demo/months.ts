import { DAY, HOUR, MINUTE } from "../../lib/core/time.ts";
import { Random } from "../../tests/support/random.ts";
import { Repo } from "../../tests/support/repository.ts";
import type { Sandbox } from "../../tests/support/sandbox.ts";
import { claudeSession, codexSession } from "../../tests/support/sessions.ts";
import { spend } from "../../tests/support/usage.ts";

const PROJECTS = ["shop", "shop", "shop", "api", "api", "infra", "blog"];
const MODELS = ["claude-opus-4-5", "claude-opus-4-5", "claude-sonnet-4-5", "gpt-5.5"];
const TASKS = [
  "Update the dependencies",
  "Speed up the test suite",
  "Fix the failing build",
  "Tidy the error messages",
];
const DAYS = 200;

/** Writes the months before the sample week, so that the statistics have something to show. */
export function writeEarlierMonths(box: Sandbox): void {
  const random = new Random(7);
  for (let ago = DAYS; ago > 7; ago--) {
    const morning = new Date(Date.now() - ago * DAY).setHours(9, 0, 0, 0);
    const isWeekend = new Date(morning).getDay() % 6 === 0;
    const count = isWeekend ? Number(random.below(8) === 0) : random.below(3);
    for (let nth = 0; nth < count; nth++) writeSession(box, random, morning + nth * 3 * HOUR);
  }
}

function writeSession(box: Sandbox, random: Random, time: number): void {
  const [model, task] = [random.pick(MODELS), random.pick(TASKS)];
  const begin = model.startsWith("gpt") ? codexSession : claudeSession;
  const session = begin(box, { dir: `src/${random.pick(PROJECTS)}`, time }).prompt(task);
  for (let steps = 2 + random.below(16); steps > 0; steps--) {
    session.time += (2 + 2 * random.fraction()) * MINUTE;
    spend(session, [random.below(4000), random.below(9000), random.below(900_000), random.below(30_000)], { model });
    if (steps % 3 === 0) session.prompt("Go on").bash("make test");
  }
  session.bash(`git commit -qam '${task}'`);
}

/** Makes the shop a repository, with the handoff log that its sessions would have left. */
export async function writeHandoffLog(box: Sandbox): Promise<void> {
  const shop = await Repo.on(box, "src/shop");
  await shop.write({
    tldr: "Refunds are safe to retry",
    decisions: ["Store each event id under a unique index, since the provider resends webhooks"],
    todos: ["Pay back the 12 customers who were charged a fee", "Record new screenshots for the mobile checkout"],
    blockers: ["Migration 0042 waits for a maintenance window"],
  });
}
