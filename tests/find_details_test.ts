import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { loadAgent } from "../lib/agents/registry.ts";
import type { Entry, Reader } from "../lib/agents/source.ts";
import { literalPattern, regexPattern } from "../lib/core/pattern.ts";
import { Spool } from "../lib/core/spool.ts";
import { fold } from "../lib/core/text.ts";
import { blocksOf, maskedBlocks } from "../lib/store/details/blocks.ts";
import { readDetails } from "../lib/store/details/read.ts";
import { Scanner } from "../lib/store/details/scan.ts";
import { Needle } from "../lib/store/details/needle.ts";
import { requirementsOf } from "../lib/store/details/requirements.ts";
import { Sieve } from "../lib/store/details/sieve.ts";
import { patch, PRIVATE_KEY, TOKEN } from "./support/details.ts";
import { FIXTURES, parseLines, type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const time = Date.parse("2026-07-20T10:00:00Z");
const DAY = 86_400_000;

/** Each session that is found, with its number of matches. */
async function found(box: Sandbox, places: string, ...args: string[]) {
  const { stdout, stderr } = await box.run(["xf", "--json", "--in", places, ...args]);
  if (stdout) assertEquals(stderr, "");
  else assertStringIncludes(stderr, "nothing matches");
  return parseLines(stdout).map(({ hash, matches }) => [hash, matches]);
}

/** As Python writes JSON. */
const escaped = (json: string) =>
  json.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

test("xf searches outputs and diffs only where it is told to, with its filters", async (box) => {
  const claude = claudeSession(box, { time, dir: "shop" }).prompt("wombat").bash("a", { output: "ECONNRESET on 5432" });
  claude.time += DAY;
  patch(claude.bash("b", { exit: 1, output: "again econnreset" }), "db.ts", ["-retries = 0", "+retries = 3"]);
  const codex = codexSession(box, { time: time + 2 * DAY }).prompt("go").bash("c", { output: "Econnreset, retries" });
  const [first, second] = [claude.hash, codex.hash];
  for (
    const [args, expected] of [
      [["output", "econnreset"], [[first, 2], [second, 1]]],
      [["output", "5432", "econnreset"], [[first, 1]]],
      [["output", "5432", "again"], []],
      [["output", "wombat"], []],
      [["prompts", "-a", "econnreset"], []],
      [["edits", "+retries = 3"], [[first, 1]]],
      [["edits", "econnreset"], []],
      [["edits,output", "retries"], [[first, 1], [second, 1]]],
      [["output", "-E", "^again|on \\d+$"], [[first, 2]]],
      [["output", "econnreset", "--agent", "codex"], [[second, 1]]],
      [["output", "econnreset", "--dir", "shop"], [[first, 2]]],
      [["output", "econnreset", "--since", "2026-07-21", "--until", "2026-07-21"], [[first, 1]]],
      [["output", "econnreset", "-n1"], [[second, 1]]],
    ] as [[string, ...string[]], unknown][]
  ) assertEquals(await found(box, ...args), expected, args.join(" "));
  assertStringIncludes(await box.ok(["xf", "--in", "output", "econnreset"]), "ECONNRESET on 5432 (+1 more)");
});

test("a search of outputs finds no secret and nothing of a hidden command", async (box) => {
  box.write(".config/xmarks/config.jsonc", '{"history": {"filter": "^vault"}}');
  const session = claudeSession(box).prompt("go").bash("vault read", { output: "sealed" })
    .bash("env", { output: `GH=${TOKEN} set\n${PRIVATE_KEY}` });
  patch(session, ".env", ["+DB_PASSWORD=hunter2new"]);
  for (const words of [["sealed"], [TOKEN], ["ab3ab3"], ["keymaterial"], ["hunter2"], ["-E", "GH=g"]]) {
    assertEquals(await found(box, "output,edits", ...words), [], `${words}`);
  }
  assertStringIncludes(await box.ok(["xf", "--in", "output", "gh="]), "GH=[redacted] set");
});

test("outputs are found in kept copies, compressed rollouts and saved results, and once in a fork", async (box) => {
  const start = (day: number) => claudeSession(box, { time: time + day * DAY }).prompt("go");
  const parent = start(0).bash("a", { output: "quokka" });
  const fork = claudeSession(box, { time: time + DAY });
  box.write(fork.path, box.read(parent.path));
  fork.prompt("more").bash("b", { output: "quokka again" });
  const kept = start(2).bash("c", { output: "quokka" });
  await box.ok(["xs", kept.hash]);
  box.remove(kept.path);
  const packed = codexSession(box, { time: time + 3 * DAY }).prompt("go").bash("d", { output: "quokka" });
  await box.ok(["zstd", "-q", "--rm", packed.path]);
  const saved = start(4);
  const file = box.write(saved.path.replace(".jsonl", "/tool-results/b1.txt"), 'start\n{"quokka": 1}\n');
  const preview = `Output too large (40KB). Full output saved to: ${file}\n\nPreview (first 2KB):\nstart\n...`;
  saved.bash("e", { output: `<persisted-output>\n${preview}\n</persisted-output>` });
  assertEquals(await found(box, "output", "quokka"), [parent, fork, kept, packed, saved].map(({ hash }) => [hash, 1]));
});

test("a very common word is found in every session, and a count is exact or absent", async (box) => {
  box.write(".config/xmarks/config.jsonc", '{"history": {"filter": "^vault"}}');
  const start = (day: number) => codexSession(box, { time: time + day * DAY }).prompt("go");
  const passed = { output: "passed" };
  start(0).bash("vault", passed);
  const [late, older, newest] = [
    start(1).bash("vault", passed).bash("a", passed),
    start(2).bash("a", passed),
    start(3),
  ];
  for (let nth = 0; nth < 1000; nth++) newest.bash("a", passed);
  assertEquals(await found(box, "output", "passed"), [[late.hash, null], [older.hash, null], [newest.hash, 1000]]);
});

test("many files are searched on two threads, with the same answers", async (box) => {
  box.write(".config/xmarks/config.jsonc", '{"history": {"filter": "^vault"}}');
  const filler = "wombat ".repeat(30_000);
  const expected = Array.from({ length: 200 }, (_, nth) => {
    const session = (nth % 4 ? claudeSession : codexSession)(box, { time: time + nth * 60_000 }).prompt("go");
    session.bash("vault", { output: "wombat 0" }).bash("a", { output: `${filler}wombat ${nth}` });
    return [session.bash("b", { output: `${TOKEN} wombat 7` }).hash, 2];
  });
  await box.ok(["xr"]);
  const { stderr } = await box.run(["xf", "--in", "output", "wombat"], { env: { XMARKS_DEBUG: "1" } });
  assertMatch(stderr, /second thread took [1-9]/);
  assertEquals(await found(box, "output", "-E", "wombat \\d"), expected);
  assertEquals(await found(box, "output", TOKEN), []);
});

async function filesBelow(source: Reader, entry: Entry, home: string): Promise<Entry[]> {
  if (entry.kind === "file") return [entry];
  const children = await source.list(entry, home, () => {});
  return (await Promise.all(children.map((child) => filesBelow(source, child, home)))).flat();
}

// A search skips most of each file. This fails if a reader learns of a place that the skipping passes over.
for (
  const [agent, ...homes] of [
    ["claude", "claude", "claude-older"],
    ["codex", "codex/home", "codex/home-cold", "codex/home-hosted", "codex/home-legacy"],
    ["gemini", "gemini/home/.gemini", "gemini/home-dialogs/.gemini", "gemini/home-migrated/.gemini"],
    ["copilot", "copilot/home", "copilot/home-dialogs"],
  ]
) {
  Deno.test(`each output and diff in the samples of ${agent} is found by its last line`, async () => {
    const source = await loadAgent(agent);
    let searched = 0;
    for (const home of homes.map((home) => `${FIXTURES}/${home}`)) {
      const entries = await Promise.all(source.roots(home).map((root) => filesBelow(source, root, home)));
      for (const entry of entries.flat()) {
        const file = { source: agent, home, entry };
        using spool = new Spool();
        const details = await readDetails([file], { spool, wants: () => true, warn() {} });
        for (const kind of ["command", "edit"] as const) {
          for (const [step, pieces] of details[kind]) {
            const line = [...maskedBlocks(kind, blocksOf(kind, spool.texts(pieces)))].join("\n").split("\n").at(-1)!;
            if (!line.trim() || line.includes("[redacted]")) continue;
            const search = { kinds: [kind], stopsAtFirst: new Int32Array(1) };
            const { matches } = await new Scanner(search, literalPattern([line])).scan([{
              ...file,
              steps: JSON.stringify([[[step, 0]]]),
            }]);
            assertEquals(matches[0].length, 1, `${line} in ${entry.path}`);
            searched++;
          }
        }
      }
    }
    assert(searched > 0);
  });
}

test("the sieve rejects a word that is only where an agent keeps no output", async (box) => {
  const agents = { claude: await loadAgent("claude"), codex: await loadAgent("codex") };
  const passes = (agent: "claude" | "codex", { path }: { path: string }) =>
    new Sieve([["wombat"]]).passes(
      { path, kind: "file" },
      () => [],
      (text) => agents[agent].isNoDetail!("command", text),
    );
  const claude = claudeSession(box, { dir: "wombat" }).prompt("go").bash("cat wombat", { output: "none" });
  claude.raw(claude.record({ attachment: { type: "prompt_snapshot", systemPrompt: ["a", 'a "wombat"'] } }));
  const codex = codexSession(box, { dir: "wombat" }).prompt("go").bash("cat wombat", { output: "none" });
  assertEquals([passes("claude", claude.reply("wombat")), passes("codex", codex.reply("wombat"))], [false, false]);
  const output = '{"cwd":"wombat"} \\';
  assertEquals([passes("claude", claude.bash("a", { output })), passes("codex", codex.bash("a", { output }))], [
    true,
    true,
  ]);
});

test("the sieve passes a text however JSON, case and Unicode write it", (box) => {
  const passes = (typed: string, json: string) => {
    const path = box.write("a.jsonl", `{"is_error":${json},"padding":"${" ".repeat(2000)}"}`.padStart(5000));
    return new Sieve(requirementsOf(literalPattern([typed]))).passes({ path, kind: "file" }, () => []);
  };
  for (
    const [typed, text] of [
      ['said "no" to C:\\tmp', 'SAID "No" to c:\\tmp'],
      ["one\ttwo\nthree", "one\ttwo\nthree"],
      ["error: boom", "\x1b[1;31merror\x1b[0m: \x1b[1mboom"],
      ['"is_error":', '{"is_error": true}'],
      ["café", "CAFE\u0301"],
      ["cafe\u0301", "CAFÉ"],
      ["Schlußstraße", "SCHLUSSstraße"],
      ["привет", "ПриВЕТ"],
      ["οδος", "ΟΔΟΣ"],
      ["istanbul", "İstanbul"],
      ["한국어", "한국어".normalize("NFD")],
      ["ガイド", "ｶﾞｲﾄﾞ"],
      ["profile", "ＰＲＯﬁle"],
      ["🚀", "🚀"],
      ["=>", "=>"],
    ]
  ) {
    const json = JSON.stringify(text);
    for (const written of [json, escaped(json), JSON.stringify(escaped(json))]) {
      assertEquals(passes(typed, written), true, `${typed} in ${written}`);
    }
  }
  assertEquals([passes("boom", '"bloom"'), passes("error", '"ok"'), passes("no such", '"such"')], [
    false,
    false,
    false,
  ]);
});

test("the sieve finds a word at every offset, also across its chunks", (box) => {
  for (const word of ["q", "qz", "qzx", "quiz", "zebra", "wombat", "econnrefused", "é", "한국어"]) {
    const needle = new Needle(fold(word));
    for (let before = 0; before < 40; before++) {
      const text = " ".repeat(before) + word.toUpperCase() + " ".repeat(before % 3);
      assertEquals(needle.occursIn(new TextEncoder().encode(text)), true, `${word} at ${before}`);
    }
  }
  const sieve = new Sieve([["wombat"]]);
  for (let before = 2 ** 18 - 7; before <= 2 ** 18; before++) {
    assertEquals(
      sieve.passes({ path: box.write("a.jsonl", `${" ".repeat(before)}wombat`), kind: "file" }, () => []),
      true,
    );
  }
});

Deno.test("only what every match has is required of a regular expression", async () => {
  for (
    const [source, phrases] of [
      ["Colou?r", ["colo"]],
      ["time(?:d out|out) after \\d+", [" after "]],
      ["abc|de+f|", ["abc", "de", ""]],
      ["a\\.b[(|\\]]cdef{0,2}", ["a.b"]],
      ["\\bENOENT\\b(?!longer text)", ["enoent"]],
      ["\\u0041\\x41\\p{Lu}x", ["x"]],
    ] as const
  ) assertEquals(requirementsOf(await regexPattern([source])), [[...phrases]], source);
});
