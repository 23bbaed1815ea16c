// Queries go through one MCP server, which answers hundreds in the time that a few commands take to start.
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { PARAMETERS, TOOLS } from "../../lib/recall/tools.ts";
import { FAULT, fuzzInHome, mutate } from "../support/fuzz.ts";
import { exchange, request } from "../support/mcp.ts";
import type { Random } from "../support/random.ts";
import { parseLines, type Sandbox } from "../support/sandbox.ts";
import { claudeSession } from "../support/sessions.ts";

const SECRET = "Zq7Lm2Xv9Rt4Kw8Np3Hs6Bd1";
const WORDS = ["pangolin", "numbat", "quokka", "wombat"];
const SIGNS = "' ( ) [ * % _ \\ - -- : ; . $ ^ | OR NOT".split(" ");
const PIECES = [
  ...SIGNS,
  ...'" “ ” NEAR __proto__ constructor 0 1e99 2027-02-30 3fa9c2'.split(" "),
  ..."cart webhok rateLimiter the café é 会 会议 세션 😀 İ ß ﬃ password Zq7Lm2".split(" "),
  ...["last week", "in March", "yesterday", "99999 years ago", "\n", "\t", "\x1b[2J", "\u0301", "x".repeat(300)],
];
/** A command line cannot hold these. */
const RAW_PIECES = ["\0", "\ud800"];

const noise = (random: Random, pieces: string[]) =>
  random.many(1 + random.below(6), () => random.pick(pieces) + random.pick(["", " ", " "])).join("");

function fill(box: Sandbox) {
  claudeSession(box, { home: ".claude-other" }).prompt("the cart of a stranger").bash("echo stranger");
  return WORDS.map((word) =>
    claudeSession(box).prompt(`feed the ${word} from the café cart, 会议记录`).reply("The webhook has a rateLimiter.")
      .bash(`DB_PASSWORD=${SECRET} make cart`, { exit: 1, output: `Error: password=${SECRET}` }).edit("cart.ts")
  );
}

const call = (id: number, name: string, input: object) => request(id, "tools/call", { name, arguments: input });

fuzzInHome("any query is answered, and a word that one session has finds it among any signs", async (box, random) => {
  const sessions = fill(box);
  const queries = random.many(100, (nth) => {
    if (nth % 2) return noise(random, [...PIECES, ...RAW_PIECES]);
    return [
      random.pick(SIGNS),
      WORDS[nth / 2 % WORDS.length].toUpperCase(),
      ...random.many(3, () => random.pick(SIGNS)),
    ].join(" ");
  });
  const calls = queries.map((query, id) => call(id, "search", { query }));
  for (const { id, result } of await exchange(box, ["--agent", "claude"], calls)) {
    const [{ text }] = result.content;
    const context = `${JSON.stringify(queries[id])} gave: ${text}`;
    assert(!result.isError || queries[id].trim() === "", context);
    assert(!text.includes(SECRET) && !text.includes("\x1b"), context);
    if (id % 2 === 0) assertStringIncludes(text, `## session ${sessions[id / 2 % WORDS.length].hash}`, context);
  }
  for (const command of [["xf", "-b"], ["xf", "-l"], ["xf", "-a"], ["xf", "--in", "output"], ["xl"], ["xr"]]) {
    const query = noise(random, PIECES);
    const { code, stdout, stderr } = await box.run([...command, "--", query]);
    const context = `${command.join(" ")} ${JSON.stringify(query)}: ${stderr}`;
    assert(code <= 1 || query.trim() === "", context);
    assert(!FAULT.test(stderr) && ![SECRET, "\x1b"].some((it) => (stdout + stderr).includes(it)), context);
  }
});

fuzzInHome(
  "any MCP message gets at most one answer, which leaks nothing, and the server goes on",
  async (box, random) => {
    const hashes = fill(box).map(({ hash }) => hash);
    const valueOf = (key: keyof typeof PARAMETERS) =>
      key === "session" && random.below(5) > 0 ? random.pick(hashes) : {
        string: () => random.pick([noise(random, [...PIECES, ...RAW_PIECES]), "cart", "3d", "claude", "/"]),
        integer: () => random.pick([0, 1, 2, 4, 1000, 1e14]),
        boolean: () => true,
      }[PARAMETERS[key].type]();
    const lines = random.many(150, (id) => {
      const { name, parameters, required } = random.pick(TOOLS);
      const keys = parameters.filter((key) => key === required || random.below(4) === 0);
      const message = random.below(8) > 0
        ? call(id, name, Object.fromEntries(keys.map((key) => [key, valueOf(key)])))
        : request(id, random.pick(["initialize", "tools/list"]), {
          clientInfo: { name: "a" },
          _meta: { threadId: "b" },
        });
      const line = JSON.stringify(random.below(3) ? message : { ...mutate(random, message) as object, id });
      return random.below(20) ? line : line.slice(0, 1 + random.below(line.length - 1));
    });
    const stdin = [...lines, JSON.stringify(request("last", "ping"))].join("\n");
    const stdout = await box.ok(["xmarks", "mcp", "--agent", "claude"], { stdin });
    const answers = parseLines(stdout);
    assertEquals(answers.pop(), { jsonrpc: "2.0", id: "last", result: {} });
    assertEquals(answers.length, lines.length);
    answers.forEach(({ id, result, error }, nth) => {
      const context = `${lines[nth]} gave ${JSON.stringify(answers[nth])}`;
      assert((id === nth || error?.code === -32700) && !result !== !error && error?.code !== -32603, context);
      assert(
        ![SECRET, "stranger", "xmarks failed"].some((part) => JSON.stringify(answers[nth]).includes(part)),
        context,
      );
    });
  },
);
