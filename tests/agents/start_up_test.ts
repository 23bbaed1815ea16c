import { assertEquals } from "@std/assert";
import { expandGlobSync } from "@std/fs/expand-glob";
import { OPEN_SIGNS } from "../../lib/agents/open_registry.ts";
import { AGENTS } from "../../lib/agents/registry.ts";
import { ROOT } from "../support/sandbox.ts";

Deno.test("no agent has a plain import from Node, which the bundler would load for every command and hook", () => {
  const eager = Array.from(expandGlobSync("lib/agents/**/*.ts", { root: ROOT }), ({ path }) => path)
    .filter((path) => /^import (?!type )[^;]*"node:/m.test(Deno.readTextFileSync(path)));
  assertEquals(eager, []);
});

Deno.test("an agent's profile agrees with the rest of its code", async () => {
  for (const { name, cannotBeKept = false, load } of AGENTS) {
    const agent = await load();
    assertEquals([agent.name, agent.keeping === undefined], [name, cannotBeKept]);
    assertEquals(agent.open, OPEN_SIGNS.get(name), name);
  }
});
