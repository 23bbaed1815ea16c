import { Random } from "../../tests/support/random.ts";
import type { Truth } from "./corpus.ts";

const WORDS = "the to a and of fix test file add error cache build schema query café".split(" ");

/** Claude Code sessions of about 500 kB each, nearly all of it tool output, as in real transcripts. */
export function writeSimpleCorpus(home: string, size: number, seed: number): void {
  const random = new Random(seed);
  const prose = (words: number): string =>
    random.many(words, () => random.pick(WORDS) + (random.below(9) || "")).join(" ");
  const output = prose(900);
  const sessions = random.many(size, (nth): Truth => {
    const [id, dir, prompts] = [crypto.randomUUID(), `${home}/src/app${nth % 50}`, 1 + random.below(16)];
    const folder = `${home}/.claude/projects/${dir.replace(/\W/g, "-")}`;
    const isRare = nth % 100 === 0;
    let time = Date.now() - (size - nth) * 3_600_000;
    const line = (role: string, content: unknown, extra: object = {}): string => {
      const when = { uuid: crypto.randomUUID(), timestamp: new Date(time += 1000).toISOString() };
      return `${
        JSON.stringify({ parentUuid: null, type: role, message: { role, content }, ...when, ...extra, cwd: dir })
      }\n`;
    };
    const call = (name: string, input: object, backgroundTaskId?: string): string => {
      const id = `toolu_${crypto.randomUUID()}`;
      const result = { tool_use_id: id, type: "tool_result", content: output, is_error: false };
      return line("assistant", [{ type: "tool_use", id, name, input }]) +
        line("user", [result], { toolUseResult: { stdout: output, backgroundTaskId } });
    };
    const turns = random.many(prompts, (turn) =>
      line("user", prose(30) + (isRare && turn === 0 ? " zorblax" : "")) +
      random.many(3, (at) => call("Bash", { command: `npm test -- ${prose(2)}` }, turn + at === 0 ? "job" : undefined))
        .join("") +
      call("Read", { file_path: "a.ts" }).repeat(2) + line("assistant", [{ type: "text", text: prose(150) }]));
    for (const path of [dir, folder]) Deno.mkdirSync(path, { recursive: true });
    const file = `${folder}/${id}.jsonl`;
    Deno.writeTextFileSync(file, turns.join(""));
    const planted = { rare_in: isRare ? "prompt" : null, cjk_in_prompt: false };
    return { id, tool: "claude", dir, file, prompts, commands: 3 * prompts, jobs: 1, ...planted };
  });
  Deno.writeTextFileSync(`${home}/truth.json`, JSON.stringify({ sessions }));
}
