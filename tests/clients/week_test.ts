import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { section } from "../support/repository.ts";
import { test } from "../support/sandbox.ts";
import type { MockModel } from "./mock_model.ts";
import { workForAWeek } from "./week.ts";

const CENTS = "Keep prices in cents, since floats round wrongly";

/** The text that begins with the brief, in the first request that has this prompt. */
function briefIn({ requests }: MockModel, prompt: string): string {
  const request = requests.find((text) => text.includes(prompt) && text.includes("# Handoff brief"))!;
  return JSON.parse(`"${/# Handoff brief(?:[^"\\]|\\.)*/.exec(request)![0]}"`);
}

test("through a week with worktrees, a rename and a merge, each session gets the brief that it needs", async (box) => {
  const { main, cart, claude, codex } = await workForAWeek(box);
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
