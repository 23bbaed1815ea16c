import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { patch, refundSession, TOKEN } from "../support/details.ts";
import { type Sandbox, test } from "../support/sandbox.ts";
import { claudeSession } from "../support/sessions.ts";
import { Browser } from "./browser.ts";

async function pageOf(box: Sandbox, { hash }: { hash: string }) {
  return box.write("page.html", await box.ok(["xmarks", "show", hash, "--html"]));
}

test("the page unfolds outputs and diffs, is light or dark, and fits a phone", async (box) => {
  const browser = await Browser.open(box);
  await browser.visit(await pageOf(box, refundSession(box).bash("x".repeat(300)).reply("y".repeat(300))));
  const visible = async () => {
    const text = await browser.text();
    return ["got 3", "refundOnce", "12 passed", "**"].map((part) => text.split(part).length - 1);
  };
  assertEquals(await visible(), [1, 0, 0, 0]);
  for (let nth = 0; nth < 3; nth++) await browser.click("details:not([open]) summary");
  assertEquals(await visible(), [1, 1, 1, 0]);

  const brightness = async (property: string) =>
    parseInt((await browser.value(`getComputedStyle(document.body).${property}`)).slice("rgb(".length));
  for (const [width, scheme] of [[360, "light"], [1280, "dark"]] as const) {
    await browser.screen(width, scheme);
    const contrast = await brightness("backgroundColor") - await brightness("color");
    assert(scheme === "light" ? contrast > 180 : contrast < -180, `${scheme}: ${contrast}`);
    assert(await browser.value("document.documentElement.scrollWidth <= innerWidth"), `wider than ${width}`);
  }
  await browser.click("nav li:nth-child(3) a");
  assertStringIncludes(await browser.value("document.querySelector(':target').innerText"), "Make it safe");
});

test("on the page all text is text, nothing is requested, and a secret in a note is masked", async (box) => {
  const markup = `"></title></pre><script>document.title='ran'</script><img src="http://127.0.0.1:9/a">&lt;`;
  const markdown = "![picture](http://127.0.0.1:9/b) [link](javascript:void(0)) <http://127.0.0.1:9/c>";
  const session = claudeSession(box, { branch: markup }).prompt(markup).prompt("again")
    .reply(`${markup}\n\n${markdown}`).bash(markup, { exit: 1, output: markup });
  patch(session, markup, [`+${markup}`]);
  await box.ok(["xs", session.hash, `uses ${TOKEN}`]);
  const path = await pageOf(box, session);
  const browser = await Browser.open(box);
  // The page must be harmless without its policy too.
  await browser.send("Page.setBypassCSP", { enabled: true });
  await browser.visit(path);

  assertEquals(browser.requests, [`file://${path}`]);
  assertEquals(await browser.value("document.querySelectorAll('script, img, a:not([href^=\"#\"])').length"), 0);
  for (const selector of ["title", "dl", ".user", ".agent p", ".command code", ".command pre", ".failure", ".added"]) {
    const text = await browser.value(`document.querySelector('${selector}').textContent`);
    assertStringIncludes(text, markup.slice(0, 50), selector);
  }
  assertStringIncludes(await browser.text(), "picture (http://127.0.0.1:9/b) link (javascript:void(0))");
  assertStringIncludes(await browser.text(), "uses [redacted]");
  assert(!box.read(path).includes(TOKEN));
});
