import { assert, assertEquals } from "@std/assert";
import { dirname } from "@std/path";
import { SETTINGS } from "../lib/core/settings.ts";
import { ROOT, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const HOUR = 3_600_000;
const pages = new Map(
  ["README.md", "CHANGELOG.md", ...Array.from(Deno.readDirSync(`${ROOT}/docs`), ({ name }) => `docs/${name}`)]
    .filter((page) => page.endsWith(".md")).map((
      page,
    ) => [`${ROOT}/${page}`, Deno.readTextFileSync(`${ROOT}/${page}`)]),
);
const blocks = (text: string, language: string) =>
  Array.from(text.matchAll(new RegExp(`^\`\`\`(?:${language})\\n([^]*?)^\`\`\`$`, "gm")), ([, block]) => block);

test("the examples of the commands page print what it shows", async (box) => {
  codexSession(box, { id: "01a2d66d-4f00-7852-a7ef-5e95dd9c41d7", dir: "api", time: Date.now() - 50 * HOUR })
    .prompt("add a rate limiter").reply("I used a token bucket.");
  claudeSession(box, { id: "3fa9c2e1-7b40-4d6a-9f13-52c8e07a61bd", dir: "shop", time: Date.now() - 3.5 * HOUR })
    .prompt("why does the refund webhook fail").bash("npm run dev", { job: "b1" }).prompt("add a retry");
  const examples = blocks(pages.get(`${ROOT}/docs/commands.md`)!, "console").join("").split(/^\$ /m).slice(1);
  assert(examples.length >= 9);
  for (const example of examples) {
    const [command, ...shown] = example.split("\n");
    const { stdout, stderr } = await box.shell("bash", command);
    assertEquals((stdout + stderr).replaceAll(box.home, "~"), shown.join("\n"), command);
  }
});

test("every command line in the manual has only flags that exist", async (box) => {
  const lines = [...pages.values()].flatMap((text) => [
    ...blocks(text, "sh|console").flatMap((block) => block.split("\n").map((line) => line.replace(/^\$ /, ""))),
    ...Array.from(text.matchAll(/`(x[^`\n]* -[^`\n]*)`/g), ([, span]) => span),
  ]).filter((line) => /^(x[lfgsqdjr]|xmarks) /.test(line));
  assert(lines.length > 30);
  for (const line of new Set(lines)) {
    const words = line.replace(/ (?:[#|<>&]|-- ).*/, "").replace(/[[\]]/g, "").trim().split(/ +/);
    // The filler is the value of a flag that the text mentions without one.
    await box.ok([...words, ...words.at(-1)!.startsWith("-") ? ["1"] : [], "--help"]);
  }
});

test("the configuration page has every setting, and its example is valid", async (box) => {
  const page = pages.get(`${ROOT}/docs/configuration.md`)!;
  for (const [key, { variable }] of Object.entries(SETTINGS)) {
    assert(page.includes(`| \`${key}\``) && page.includes(variable ?? ""), key);
  }
  claudeSession(box).prompt("first").raw({ type: "ai-title", aiTitle: "generated" });
  box.write(".config/xmarks/config.jsonc", blocks(page, "jsonc")[0]);
  assertEquals((await box.json(["xl"]))[0].title, "first");
});

Deno.test("every link in the manual leads somewhere", () => {
  const anchorOf = (heading: string) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-");
  for (const [page, text] of pages) {
    for (const [link, file, anchor] of text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = Deno.readTextFileSync(file ? `${dirname(page)}/${file}` : page);
      const anchors = Array.from(target.matchAll(/^#+ (.*)/gm), ([, heading]) => anchorOf(heading));
      assert(!anchor || anchors.includes(anchor), `${page}: ${link}`);
    }
  }
});
