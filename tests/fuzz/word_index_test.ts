import { assertAlmostEquals, assertEquals } from "@std/assert";
import { durationOf, fuzzInHome, killAfter } from "../support/fuzz.ts";
import type { Random } from "../support/random.ts";
import { parseLines, type Sandbox, test } from "../support/sandbox.ts";
import { type ClaudeSession, claudeSession, type CodexSession, codexSession } from "../support/sessions.ts";

const WORDS = "cart refund webhook charging retries tokenBucket rate_limiter café 会议记录 deploy heron the of".split(
  " ",
);
const STEPS = 18;

const sentence = (random: Random) => random.many(1 + random.below(12), () => random.pick(WORDS)).join(" ");

function assertSameRanking(inSteps: string, atOnce: string, context: string) {
  const [ours, theirs] = [inSteps, atOnce].map((text) => parseLines(text).sort((a, b) => a.hash < b.hash ? -1 : 1));
  const hitsIn = (rows: typeof ours) => rows.map(({ hash, matches, place, match }) => [hash, matches, place, match]);
  assertEquals(hitsIn(ours), hitsIn(theirs), context);
  // Scores depend a little on the present time, and are printed rounded.
  ours.forEach(({ score }, nth) => assertAlmostEquals(score, theirs[nth].score, 0.002, context));
}

/** Changes the sessions of a home at random. */
function changer(box: Sandbox, random: Random) {
  const sessions: (ClaudeSession | CodexSession)[] = [];
  const newId = () => `${random.many(8, () => random.below(16).toString(16)).join("")}-${1e7 + sessions.length}`;
  const begin = () => {
    const time = Date.now() - (400 + sessions.length) * 86_400_000;
    sessions.push(random.pick([claudeSession, codexSession])(box, { id: newId(), time }).prompt(sentence(random)));
  };
  const changes: Record<string, (session: typeof sessions[number]) => unknown> = {
    begin,
    talk: (session) => session.prompt(sentence(random)).reply(sentence(random)),
    run: (session) => session.bash(`make ${sentence(random)}`, { exit: 1, output: `Error: ${sentence(random)}` }),
    edit: (session) => session.edit(`${random.pick(WORDS)}.ts`),
    ramble: (session) => random.many(300, () => session.reply(sentence(random))),
    rewrite: ({ path }) => box.write(path, box.read(path).replace(random.pick(WORDS.slice(0, 5)), "heron")),
    shorten: ({ path }) => box.write(path, box.read(path).replace(/(?<=\n.+\n)(.+\n){1,3}$/, "")),
    fork({ id, path }) {
      const copy = newId();
      box.write(path.replace(id, copy), box.read(path).replaceAll(id, copy));
    },
    note: ({ id }) => box.ok(["xs", id, sentence(random)]),
    expire: ({ path }) => box.remove(path),
    delete: ({ id }) => box.ok(["xd", "--yes", id]),
    filter() {
      const filter = { "history.filter": random.pick(WORDS) };
      box.write(".config/xmarks/config.jsonc", JSON.stringify(filter));
    },
  };
  random.many(3, begin);
  return async () => {
    const session = random.pick(sessions.filter(({ path }) => box.exists(path)));
    const name = session ? random.pick(Object.keys(changes)) : "begin";
    await changes[name](session);
    return name;
  };
}

fuzzInHome("a word index built in random steps, some of them killed, equals one built at once", async (box, random) => {
  const change = changer(box, random);
  const done: string[] = [];
  const duration = await durationOf(() => box.run(["xf", "-b", "cart"]));
  for (let step = 1; step <= STEPS; step++) {
    done.push(await change());
    const search = ["xf", "-b", "--json", sentence(random)];
    if (step % 3 > 0) {
      await (random.below(2) ? box.run(search) : killAfter(box, search, duration * (0.4 + 0.6 * random.fraction())));
      continue;
    }
    const inSteps = await box.run(search);
    const atOnce = await box.run(search, { env: { XDG_CACHE_HOME: `${box.root}/cache-${step}` } });
    assertEquals(inSteps.stderr, atOnce.stderr);
    assertSameRanking(inSteps.stdout, atOnce.stdout, `${search.at(-1)}, after ${done.join(", ")}`);
  }
});

test("a ranked search is right while the cache's disk is full, and after it", async (box) => {
  claudeSession(box).prompt("the pangolin");
  const later = claudeSession(box, { home: "later" }).prompt("the numbat");
  for (let nth = 0; nth < 2000; nth++) later.reply(`filler number${nth}`);
  const search = "xf -b --json numbats";
  // Each size leaves room for another part of the two indexes.
  const script = `mkdir .cache; mount -t tmpfs -o size=4m none .cache; xf -b pangolin >/dev/null
    cp -a .cache first; cp -r later/. .claude
    for spare in 0 100 300 500; do
      rm -rf .cache/*; cp -a first/. .cache
      cat /dev/zero >.cache/filler 2>&- || truncate -s -"$spare"K .cache/filler
      ${search}; rm .cache/filler; ${search}
    done`;
  const found = parseLines(await box.ok(["unshare", "-rm", "sh", "-ec", script]));
  assertEquals(found.map(({ hash }) => hash), Array(8).fill(later.hash));
});
