import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { Sandbox, test, toLines } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const tagsIn = async (box: Sandbox, ...flags: string[]) => (await box.json(["xl", ...flags])).map(({ tags }) => tags);

test("xs adds and removes tags, which outlast the star and the hooks", async (box) => {
  const session = claudeSession(box).prompt("fix refunds");
  assertEquals(await tagsIn(box), [[]]);
  assertStringIncludes(await box.ok(["xs", "-t", "bug", session.hash, "why", "-t", "#Shop,결제"]), "#bug #Shop #결제");
  await box.ok(["xs", session.hash, "--tag=BUG"]);
  await box.ok(["xs", session.hash, "--untag", "shop"]);
  assertEquals(box.rows().map(({ starred, note, tags }) => [starred, note, tags]), [[true, "why", ["bug", "결제"]]]);
  await box.ok(["xs", session.hash]);
  await box.hook(session.payload("UserPromptSubmit", { prompt: "more" }));
  await box.hook(session.payload("SessionEnd", { reason: "other" }));
  await box.ok(["xs", session.hash, "--untag", "결제"]);
  assertEquals(box.rows().map(({ starred, tags }) => [starred, tags]), [[false, ["bug"]]]);
  assertStringIncludes(await box.ok(["xl", "-l"]), "Tags:    bug\n");

  for (const [flags, code] of [[["-t", " "], 2], [["-t", "--untag"], 2], [["--untag", "bgu"], 1]] as const) {
    assertEquals((await box.run(["xs", session.hash, ...flags])).code, code);
  }
  assertEquals(await tagsIn(box), [["bug"]]);
});

test("--tag narrows every list, and is completed", async (box) => {
  const both = claudeSession(box).prompt("item").bash("item", { job: "b1" });
  const one = codexSession(box).prompt("item");
  claudeSession(box).prompt("item").bash("item", { job: "b2" });
  await box.ok(["xs", both.hash, "-t", "bug", "-t", "büro"]);
  await box.ok(["xs", one.hash, "-t", "Bug"]);
  assertEquals(await box.ok(["xmarks", "complete", "--", "xl", "--tag", "b"]), "bug\t\nbüro\t\n");
  assertEquals(await box.ok(["xmarks", "complete", "--", "xs", "-t", "bug,bü"]), "bug,büro\t\n");
  assertEquals((await tagsIn(box, "--tag", "BUG")).length, 2);
  for (const command of ["xl", "xf", "xj", "xr"]) {
    const rows = await box.json([command, "item", "--tag", "büro".normalize("NFD"), "--tag", "bug"]);
    assertEquals(rows.map(({ hash }) => hash), [both.hash], command);
  }
});

test("tags survive merged rows, and go with an export", async (box) => {
  const session = claudeSession(box).prompt("fix refunds");
  const rows = [["a", "b"], "c", [], null].map((tags) => ({ session_id: session.id, tags }));
  box.write(".xmarks/sessions.jsonl", toLines(rows));
  assertEquals(await tagsIn(box), [["a", "b", "c"]]);

  const other = new Sandbox();
  box.cleanups.push(() => other.dispose());
  other.write(".xmarks/sessions.jsonl", toLines([{ session_id: session.id, tags: ["mine", "a"] }]));
  const { bytes } = await box.run(["xmarks", "export", session.hash]);
  assertEquals((await other.run(["xmarks", "import", other.write("bundle", bytes)])).code, 0);
  assertEquals(await tagsIn(other), [["mine", "a", "b", "c"]]);
});

test("a note leaves the title in view", async (box) => {
  const session = claudeSession(box).prompt("first words").raw({ type: "ai-title", aiTitle: "Fix refunds" });
  await box.ok(["xs", session.hash, "my note"]);
  assertMatch(await box.ok(["xl", "-l"]), /\n\n {4}my note\n\n {4}Fix refunds\n$/);
  for (const argv of [["show", session.hash], ["picker", "preview", "--", session.id]]) {
    assertMatch(await box.ok(["xmarks", ...argv]), /^(?=[^]*my note)(?=[^]*Fix refunds)/);
  }
});
