import { assertEquals, assertStringIncludes } from "@std/assert";
import { test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

const idFrom = (start: string) => start + crypto.randomUUID().slice(start.length);

test("a short prefix names a session, and a word or an error code is searched for", async (box) => {
  const { id } = claudeSession(box, { id: idFrom("9f8") }).prompt("fix E0502 in the e2e tests");
  claudeSession(box, { id: idFrom("e2e") }).prompt("something else");
  assertStringIncludes(await box.ok(["xg", "--print", "9f8"]), id);
  for (const word of ["9f8", "9", "E0502", "e0502", "e2e"]) {
    assertStringIncludes(await box.ok(["xmarks", "show", word]), "fix E0502", word);
  }
  assertEquals((await box.json(["xl", "--session", "e2e"])).map(({ title }) => title), ["something else"]);
});

test("xg --with takes a session of which only a stray copy is left", async (box) => {
  const { path, hash } = claudeSession(box).prompt("fix the cart");
  Deno.renameSync(path, `${path}.bak`);
  assertStringIncludes(await box.ok(["xg", "--print", hash, "--with", "claude"]), "fix the cart");
});

test("xl --open says that its filter left out the open sessions", async (box) => {
  claudeSession(box).prompt("fix the cart").open();
  assertStringIncludes((await box.run(["xl", "--open", "--branch", "zz"])).stderr, "no matching session is open");
});
