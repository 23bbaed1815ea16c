// The samples of all agents lie in one home, as they do for someone who uses them all.
import { assert, assertEquals } from "@std/assert";
import { walkSync } from "@std/fs/walk";
import { allSamples, copyHome, homeOf } from "../agents/samples.ts";
import { durationOf, FAULT, fuzzInHome, killAfter } from "../support/fuzz.ts";
import type { Random } from "../support/random.ts";
import { parseLines, type Sandbox } from "../support/sandbox.ts";
import { claudeSession } from "../support/sessions.ts";

const ALL = await allSamples();
const QUESTIONS = [["xl", "-a"], ["xf", "-a", "e"], ["xr", "-n", "9999"], ["xmarks", "stats", "--by", "session", "-a"]];

/** Gives every file, with its bytes. */
async function fill(box: Sandbox, random: Random) {
  for (const [agent, samples] of ALL.filter(([, { homes }]) => homes.length > 0)) {
    await copyHome(box, samples, random.pick(samples.homes), homeOf(agent));
  }
  const paths = Array.from(walkSync(box.home, { includeDirs: false, includeSymlinks: false }), ({ path }) => path);
  return paths.sort().map((path) => ({ path, bytes: Deno.readFileSync(path) }));
}

async function answersTo(box: Sandbox, question: string[], env = {}) {
  const { stdout, stderr } = await box.run([...question, "--json"], { env });
  return [...stdout.split("\n").sort(), stderr];
}

fuzzInHome(
  "every agent's files, read as they grow and with kills between, give what one reading gives",
  async (box, random) => {
    const files = await fill(box, random);
    const duration = await durationOf(() => box.run(["xr"], { env: { XDG_CACHE_HOME: `${box.root}/timed` } }));
    const written = files.map(({ path }) => (box.write(path, ""), 0));
    for (let left = 4; left > 0; left--) {
      files.forEach(({ path, bytes }, nth) => {
        const end = left === 1 ? bytes.length : written[nth] + random.below((bytes.length - written[nth]) * 0.7);
        box.append(path, bytes.subarray(written[nth], written[nth] = end));
      });
      await killAfter(box, ["xr"], duration * (0.3 + 0.7 * random.fraction()));
      await box.run(random.pick([["xl"], ["xr"]]));
    }
    for (const question of QUESTIONS) {
      const atOnce = await answersTo(box, question, { XDG_CACHE_HOME: `${box.root}/at-once` });
      assertEquals(await answersTo(box, question), atOnce);
      assert(atOnce.length > ALL.length);
    }
  },
);

fuzzInHome(
  "whatever damage the agents' files have, a sound session is found and no command breaks",
  async (box, random) => {
    for (const { path, bytes } of await fill(box, random)) {
      const at = random.below(bytes.length);
      const damages = [
        () => box.write(path, bytes.subarray(0, at)),
        () => box.write(path, bytes.subarray(at)),
        () => box.write(path, bytes.fill(random.pick([0, 255, 10, 34]), at, at + random.below(200))),
        () => box.write(path, random.pick(["", "null", "[]", "{}\n", '"a"\n'])),
        () => box.remove(path),
        () => (box.remove(path), box.mkdir(path)),
      ];
      if (random.below(2)) random.pick(damages)();
    }
    const sound = claudeSession(box, { home: ".claude-sound" }).prompt("the pangolin").bash("make", { output: "fine" });
    const outputOf = async (...argv: string[]) => {
      const { code, stdout, stderr } = await box.run(argv);
      // A warning may name a damaged file.
      assert(
        code === 0 && !FAULT.test(stderr),
        `${argv}: ${stderr}`,
      );
      return stdout;
    };
    for (const question of [["xl", "-a"], ["xf", "-b", "pangolin"], ["xf", "--in", "output,edits", "e"]]) {
      assert(parseLines(await outputOf(...question, "--json")).some(({ hash }) => hash === sound.hash), `${question}`);
    }
    await outputOf("xmarks", "stats");
  },
);
