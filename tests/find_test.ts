import { assertEquals, assertMatch } from "@std/assert";
import { fold, isEverydayText } from "../lib/core/text.ts";
import { parseLines, type Sandbox, test } from "./support/sandbox.ts";
import { Random } from "./support/random.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const matches = async (box: Sandbox, ...args: string[]) =>
  parseLines((await box.run(["xf", "--json", ...args])).stdout).map((hit) => hit.match);

test("patterns are text, in any case, script and normal form", async (box) => {
  const prompts = [
    'say "hello" 100%',
    "agent 007 1e3",
    "a_b a\\b -rf",
    "Größe CAFÉ",
    "ΟΔΟΣ İstanbul",
    "今天的会议记录",
    "세션".normalize("NFD"),
    "true",
  ];
  for (const prompt of prompts) claudeSession(box).prompt(prompt);
  const cases = {
    '"hello"': 0,
    "0%": 0,
    "007": 1,
    "1e3": 1,
    "a_b": 2,
    "a\\b": 2,
    "-rf": 2,
    "GRÖSSE": 3,
    "cafe\u0301": 3,
    "οδοσ": 4,
    "istanbul": 4,
    "会议": 5,
    "세션": 6,
    "true": 7,
  };
  for (const [word, at] of Object.entries(cases)) {
    assertEquals(await matches(box, "--", word), [prompts[at].normalize()], word);
  }
  for (const word of ["a%b", "h_llo", ".*", "'; DROP TABLE prompts; --"]) {
    assertEquals((await box.run(["xf", word])).code, 1, word);
  }
  assertEquals(await matches(box, "-E", "^größe\\ caf.$"), ["Größe CAFÉ"]);
  assertEquals((await box.run(["xf"])).code, 2);
});

test("all words must be in one message, and MATCH shows the earliest hit", async (box) => {
  claudeSession(box).prompt("alpha only").prompt("beta only");
  claudeSession(box).prompt(`${"ß filler ".repeat(40)}then beta and alpha ${"tail ".repeat(40)}`).prompt("alpha beta");
  assertMatch(
    await box.ok(["xf", "beta", "alpha"]),
    /^HASH +DIR +MATCH +AGE\n.* \.\.\..*beta and alpha.*\.\.\. \(\+1 more\) +\d+m\n$/,
  );
  assertEquals((await box.json(["xf", "alpha beta"])).map((hit) => hit.matches), [1]);
});

test("--in and -a choose where to search, and hits are masked", async (box) => {
  const session = claudeSession(box).prompt("kiwi asked").reply("kiwi replied").bash("TOKEN=abc123 kiwi", {
    output: "mango",
  });
  codexSession(box).prompt("plain").reply("kiwi too");
  await box.ok(["xs", session.hash, "kiwi noted"]);
  assertEquals(await matches(box, "kiwi"), ["kiwi asked"]);
  assertEquals((await matches(box, "kiwi", "--in", "replies")).sort(), ["kiwi replied", "kiwi too"]);
  assertEquals(await matches(box, "kiwi", "--in=commands"), ["TOKEN=[redacted] kiwi"]);
  assertEquals(await matches(box, "kiwi", "--in=notes"), ["kiwi noted"]);
  assertEquals((await box.json(["xf", "-a", "kiwi"])).map((hit) => hit.matches).sort(), [1, 4]);
  assertMatch(await box.ok(["xf", "-a", "kiwi"]), /^HASH +AGENT/);
  assertEquals(await matches(box, "-a", "mango"), []);
});

test("a pathological regular expression is refused, not waited for", async (box) => {
  claudeSession(box).prompt(`${"a".repeat(80)}!`);
  const { code, stderr } = await box.run(["xf", "-E", "^(a+)+$"]);
  assertEquals([code, stderr], [1, "xf: the regular expression takes too long; simplify it\n"]);
});

test("search equals a naive scan", async (box) => {
  const random = new Random(7);
  const letters = [..."abzQ%_\\' éÉЖж한😀"];
  const word = (most: number) => random.many(1 + random.below(most), () => random.pick(letters)).join("");
  const sessions = random.many(25, (nth) => {
    const session = nth % 3 ? claudeSession(box) : codexSession(box);
    const prompts = random.many(4, () => `x${word(30)}x`);
    for (const prompt of prompts) session.prompt(prompt);
    return { id: session.id, prompts: prompts.map((prompt) => prompt.toLowerCase()) };
  });
  for (let round = 0; round < 25; round++) {
    const words = random.many(1 + random.below(2), () => word(4));
    const expected = sessions.map(({ id, prompts }) => {
      return [id, prompts.filter((prompt) => words.every((each) => prompt.includes(each.toLowerCase()))).length];
    }).filter(([, count]) => count);
    const hits = parseLines((await box.run(["xf", "--json", "--", ...words])).stdout);
    assertEquals(hits.map((hit) => [hit.session_id, hit.matches]).sort(), expected.sort(), String(words));
  }
});

test("of hits with the same time, the first in the transcript is shown", async (box) => {
  const session = claudeSession(box);
  for (let nth = 0; nth < 40; nth++) Object.assign(session, { time: 1e12 }).prompt(`needle ${nth}`);
  assertEquals((await box.json(["xf", "needle"])).map(({ match, matches }) => [match, matches]), [["needle 0", 40]]);
});

Deno.test("everyday characters need no normalizing, and fold to a lower case of the same length", () => {
  const all = Array.from({ length: 2 ** 16 }, (_, code) => String.fromCharCode(code)).filter(isEverydayText).join("");
  assertEquals([all.normalize(), all.toLowerCase().length], [all, all.length]);
  // The ligature has the whole text take the slow way.
  assertEquals(fold(`${all}ﬁ`), `${fold(all)}fi`);
});
