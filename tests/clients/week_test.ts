import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { type Repo, section } from "../support/repository.ts";
import { type Sandbox, test } from "../support/sandbox.ts";
import { jsonOf } from "../support/usage.ts";
import type { MockModel } from "./mock_model.ts";
import { workForAWeek } from "./week.ts";

const CENTS = "Keep prices in cents, since floats round wrongly";

/** The text that begins with the brief, in the first request that has this prompt. */
function briefIn({ requests }: MockModel, prompt: string): string {
  const request = requests.find((text) => text.includes(prompt) && text.includes("# Handoff brief"))!;
  return JSON.parse(`"${/# Handoff brief(?:[^"\\]|\\.)*/.exec(request)![0]}"`);
}

async function checkReport(box: Sandbox, main: Repo) {
  const commit = async (subject: string) =>
    `  - \`${await main.git("log", "--all", "--format=%h", "--grep", subject)}\` ${subject}`;
  const report = await box.ok(["xmarks", "report", "--markdown"]);
  // The heading and the durations depend on the clock.
  assertEquals(report.replace(/, \d+[sm]( active)?/g, "").split("\n").filter(Boolean).slice(1), [
    "4 sessions, 4 commits.",
    "## shop",
    "- **Listed the products** (claude, main): The catalogue lists products with prices. Search and the cart come next.",
    await commit("List the products"),
    "- **Built the product search** (codex, feat/search): Search matches titles. Accents are not handled yet.",
    await commit("Search by title"),
    "- **start the cart** (claude, cart): The cart keeps its lines in a cookie. Totals are missing, and a cart of " +
    "over 40 lines will not fit yet.",
    await commit("Store the cart"),
    "- **add the totals** (codex, feat/basket): The basket has totals",
    await commit("Sum the basket"),
    "**Decisions**",
    `- ${CENTS} (main)`,
    "- Search titles only, since descriptions add noise (feat/search)",
    "- Keep the cart in a cookie, so that guests have one (feat/basket)",
    "**To do**",
    "- Write the README (main)",
    "- Ignore accents in the search (feat/search)",
    "**Blockers**",
    "- The tax rates are not known (feat/basket)",
  ]);

  // The scripted model reports one token of output for each call.
  const rows = await jsonOf(box, ["stats", "--by", "project"]);
  assertEquals(
    rows.map((row) => [row.key, row.sessions, row.prompts, row.commands, row.commits, row.output_tokens]),
    [[main.dir, 4, 4, 5, 4, 9]],
  );
}

test("through a week with worktrees, a rename and a merge, the report and each brief say what matters", async (box) => {
  const { main, cart, claude, codex } = await workForAWeek(box);
  await checkReport(box, main);
  await main.run(["claude", "-p", "what is left?"]);
  await cart.run(["codex", "exec", "where were we?"]);
  const lists = (brief: string) =>
    ["Open to-dos", "Blockers", "Standing decisions"].map((name) => section(brief, name));

  const tuesday = briefIn(codex, "build the search");
  assertEquals(lists(tuesday), [
    ["Add a product search (from main)", "Add a cart (from main)", "Write the README (from main)"],
    [],
    [`${CENTS} (from main)`],
  ]);
  assertMatch(tuesday, /- main \(.*\): Listed the products/);

  const thursday = briefIn(codex, "add the totals");
  assertMatch(thursday, /^# Handoff brief for branch feat\/basket\n[^]*Summary: start the cart/);
  assertEquals(section(thursday, "Open to-dos"), ["Add a cart (from main)", "Write the README (from main)"]);
  assertStringIncludes(thursday, "a cart of over 40 lines will not fit yet");

  const onMain = briefIn(claude, "what is left?");
  assertEquals(lists(onMain), [
    [
      "Add a cart (done on feat/basket, not merged here)",
      "Write the README",
      "Ignore accents in the search (from feat/search)",
    ],
    [],
    [CENTS, "Search titles only, since descriptions add noise (from feat/search)"],
  ]);
  assertMatch(section(onMain, "Merged in since")[0], /^feat\/search \(.*verification\): Built the product search/);

  assertEquals(lists(briefIn(codex, "where were we?")), [
    ["Write the README (from main)"],
    ["The tax rates are not known"],
    ["Keep the cart in a cookie, so that guests have one", `${CENTS} (from main)`],
  ]);
});
