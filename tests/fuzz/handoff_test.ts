import { assertEquals } from "@std/assert";
import { parse } from "@std/yaml/parse";
import { formatDraft, newStub, parseDraft } from "../../lib/handoff/draft_format.ts";
import { formatFrontMatter, listOf, splitFrontMatter, textOf, yamlValue } from "../../lib/core/front_matter.ts";
import { emptySections, extendBody, formatBody, parseBody } from "../../lib/handoff/log_body.ts";
import { plainText, SECTIONS } from "../../lib/handoff/plain_text.ts";
import { Random } from "../support/random.ts";

const ROUNDS = Number(Deno.env.get("FUZZ_ROUNDS") ?? 200);
const SEED = Number(Deno.env.get("FUZZ_SEED") ?? 1);
const PIECES = [
  ..."\n|\r\n| |  |---|## [10:00] |<!--|-->| sha:abcdef1|<done>|</done>|</TODOS>|<|- |[x] |[ ] |~~|`|#".split("|"),
  ...`tldr:|: |"|'|\\|[|]|,|{|&a|*|\x1b[0m|\0|\x85|\u2028|\ud800|\ufeff|한|é|😀|word|null|1e3|$&`.split("|"),
];

function fuzz(name: string, round: (text: () => string, random: Random) => void) {
  Deno.test(name, () => {
    const random = new Random(SEED);
    const text = () => random.many(random.below(12), () => random.pick(PIECES)).join("");
    for (let nth = 0; nth < ROUNDS; nth++) round(text, random);
  });
}

fuzz("any subject and note come back from a draft", (text) => {
  const place = { branch: "main", gitBranch: "feature/a", branchId: undefined, anchor: "1234567" };
  const stubs = [
    newStub(place, 1e12, plainText(`s${text()}`), { sha: "1234567", session: "id" }),
    newStub(place, 1e12, "Note", { sha: undefined, session: undefined, bullets: [plainText(`${text()}n`)] }),
  ];
  assertEquals(parseDraft(formatDraft(stubs), "other"), stubs);
});

fuzz("a damaged draft keeps its number of stubs when it is rewritten", (text, random) => {
  const stubs = parseDraft(random.many(8, text).join("\n"), "main");
  assertEquals(parseDraft(formatDraft(stubs), "main").length, stubs.length);
});

fuzz("front matter is valid YAML and reads back", (text, random) => {
  const [tldr, tags] = [plainText(text()), random.many(3, () => plainText(`t${text()}`))];
  const written = formatFrontMatter(new Map([["tldr", yamlValue(tldr)], ["tags", yamlValue(tags)]]));
  assertEquals(parse(written.slice(4, -4)), { tldr, tags });
  const { fields, body } = splitFrontMatter(`${written}body`);
  assertEquals([textOf(fields.get("tldr")), listOf(fields.get("tags")), body], [tldr, tags, "body"]);
});

fuzz("items stay in their sections, and an update removes nothing from any body", (text, random) => {
  const sections = emptySections();
  for (const name of SECTIONS) sections[name] = [{ text: plainText(`i${text()}`), isClosed: false }];
  assertEquals(parseBody(formatBody(sections)), sections);

  const { fields, body } = splitFrontMatter(`---\n${random.many(12, text).join("\n")}`);
  for (const raw of fields.values()) listOf(raw), textOf(raw);
  const kept = [...body.replace(/\s/g, "")];
  for (const char of extendBody(body, sections, "10:00")) if (char === kept[0]) kept.shift();
  assertEquals(kept, []);
});
