// What only Crush's interactive screen shows.
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { commands, found, shown } from "../agents/support.ts";
import { bytesOf } from "../support/archive.ts";
import { type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { bash, pickSession, useCrush } from "./agents/crush.ts";
import { succeed } from "./harness.ts";

const stateIs = (box: Sandbox, state: string) =>
  waitFor(`the state ${state}`, async () => (await box.json(["xl"])).find((row) => row.state === state));

async function quit(terminal: Terminal) {
  await terminal.press("C-c");
  await terminal.shows("Are you sure");
  await terminal.press("y");
  await terminal.shows("Pane is dead");
}

test("Crush is seen to wait, work and rest, and a command that was denied never ran", async (box) => {
  const dir = box.mkdir("shop");
  const model = useCrush(box, dir);
  const slow = "sh -c 'until [ -e go ]; do sleep 0.1; done'";
  model.script["clean up"] = [bash("rm -rf build")];
  model.script["build it"] = [bash(slow), { text: "Built." }];
  const terminal = await Terminal.open(box, ["crush"], { cwd: dir });
  await terminal.shows("ctrl+c quit");
  await terminal.enter("clean up", 300);
  await terminal.shows("Permission Required");
  const { session_id: id } = await stateIs(box, "waiting");
  assertStringIncludes(await box.ok(["xl", "--open"]), "rm -rf build");
  await terminal.press("d");
  await stateIs(box, "idle");

  // A scripted run beside it must not pass for the open session.
  await succeed(box, ["crush", "run", "--quiet", "something else"], dir);
  assertEquals((await box.json(["xl", "-a", "--open"])).map((row) => row.session_id), [id]);

  await terminal.enter("build it", 300);
  await stateIs(box, "waiting");
  await terminal.press("a");
  await stateIs(box, "busy");
  await terminal.enter("typed meanwhile", 300);
  box.write("shop/go", "");
  await waitFor("the queued prompt", async () => (await found(box, "typed meanwhile")).length > 0);
  await stateIs(box, "idle");
  await quit(terminal);
  assertEquals(await commands(box, "xr", "command", "exit_code"), [[slow, 0]]);
  assertEquals((await box.json(["xl"])).map((row) => [row.prompts, row.live]), [[3, false]]);
});

test("what follows a star outlasts the project, and resumes beside another project's own sessions", async (box) => {
  const [shop, other] = [box.mkdir("shop"), box.mkdir("other")];
  const model = useCrush(box, shop);
  box.write("other/AGENTS.md", "# Other\n");
  await succeed(box, ["xmarks", "setup", "--yes"]);
  model.script["star this"] = [bash("xs worth keeping"), { text: "Starred." }];
  model.script["one more thing"] = [{ text: "Said after the star." }];
  model.script["where were we"] = [{ text: "Back again." }];
  const terminal = await Terminal.open(box, ["crush", "--yolo"], { cwd: shop });
  await terminal.shows(/xmarks \d+ tools/);
  await terminal.enter("star this", 300);
  await terminal.shows("Starred.");
  await terminal.enter("one more thing", 300);
  await terminal.shows("Said after the star.");
  const { session_id: id } = await stateIs(box, "idle");
  await quit(terminal);
  await box.settled();
  box.remove("shop");
  assertEquals((await shown(box, id)).at(-1), "reply | Said after the star.");

  await succeed(box, ["crush", "run", "--quiet", "unrelated"], other);
  const before = bytesOf(box, "other/.crush/crush.db");
  assertStringIncludes(
    (await box.run(["xg", id, "--print", "--dir", other])).stderr,
    'Ctrl+S in it and choose "Mock title"',
  );
  const again = await Terminal.open(box, ["xg", id, "--dir", other]);
  await pickSession(again);
  await again.shows("Said after the star.");
  await again.enter("where were we", 300);
  await again.shows("Back again.");
  assertEquals((await stateIs(box, "idle")).prompts, 3);
  await quit(again);
  assert(model.requests.some((request) => /Said after the star[^]*where were we/.test(request)));
  assertEquals(bytesOf(box, "other/.crush/crush.db"), before);
  assertEquals((await found(box, "unrelated")).length, 1);
});

for (const name of ["C# app", "what? app"]) {
  test(`Crush's sessions in "${name}" are listed, resumed and restored, although its database is elsewhere`, async (box) => {
    const dir = box.mkdir(name);
    const database = name.split(/[#?]/)[0];
    const model = useCrush(box, dir);
    await succeed(box, ["crush", "run", "--quiet", "mend the cart"], dir);
    assert(box.exists(database));
    const [{ hash, ...row }] = await box.json(["xl", "-a"]);
    assertEquals([row.dir, row.headless, row.prompts], [dir, true, 1]);

    const goOn = async (prompt: string) => {
      model.script[prompt] = [{ text: `Answer to ${prompt}` }];
      const terminal = await Terminal.open(box, ["xg", hash]);
      await pickSession(terminal);
      await terminal.shows("mend the cart");
      await terminal.enter(prompt, 300);
      await terminal.shows(`Answer to ${prompt}`);
      await stateIs(box, "idle");
      await quit(terminal);
      return (await box.json(["xl", "-a"])).map(({ prompts }) => prompts);
    };
    assertEquals(await goOn("add tax"), [2]);
    await box.ok(["xs", hash]);
    await box.settled();
    box.remove(database);
    assertEquals(await goOn("add coupons"), [3]);
  });
}
