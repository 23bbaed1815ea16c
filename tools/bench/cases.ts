import type { Corpus, Truth } from "./corpus.ts";
import { type Case, inHome } from "./timer.ts";

const NEW_LINE = `'{"type":"user","message":{"role":"user","content":"one more"},"uuid":"'$RANDOM$RANDOM'"}'`;
/** The job that a hook starts would otherwise run into the next case. */
const AWAIT_JOB = 'while pgrep -f "${BIN:h}/lib/xmarks/.*[x]marks-summarize" >/dev/null; do sleep 0.02; done';

function named(script: string, name: string = `\`${script.replace(/^command /, "")}\``): Case {
  return { name, script };
}

function writeLines(path: string, records: object[]): void {
  Deno.writeTextFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
}

function usualSession({ sessions }: Corpus): Truth {
  return sessions.findLast(({ file, prompts }) => file.includes("/.claude/") && prompts > 3)!;
}

/** Gives every session a row, as the hooks would have, and one of them the rare word. */
export async function addRows(corpus: Corpus): Promise<void> {
  const { home, sessions } = corpus;
  // A short retention keeps the detached job from copying the whole corpus.
  await inHome(home, `mkdir -p .xmarks; for home in .claude*; echo '{"cleanupPeriodDays": 29}' >$home/settings.json`);
  writeLines(`${home}/.xmarks/sessions.jsonl`, sessions.map(rowOf));
  await inHome(home, `print -r ${NEW_LINE.replace("one more", "zorblax")} >>${usualSession(corpus).file}`);
}

/** Groups of cases that can share a home without doing each other's work. Each group prepares what it needs. */
export async function* prepareCases(corpus: Corpus): AsyncGenerator<Case[]> {
  const [{ home, sessions }, session] = [corpus, usualSession(corpus)];
  yield readingCases(session);
  const before = `print -r ${NEW_LINE} >>${session.file}`;
  yield [
    { ...named("command xl", "`xl` after a new line"), before },
    { ...named("__xmarks_run complete -- xg ''", "completion after a new line"), before },
  ];
  yield starCases(sessions);
  yield hookCases(home, session);
  yield await repositoryCases(home);
  yield await historyCases(home, session);
  yield await largeTranscriptCases(home, session);
}

function rowOf({ id, dir, tool, file, prompts }: Truth, nth: number): object {
  const texts = {
    summary: `A summary of session ${nth}`,
    summary_source: "model",
    detail: "What was done. ".repeat(12),
  };
  const home = file.replace(/\/(projects|sessions)\/.*/, "");
  return {
    date: "2026-12-01 10:00",
    session_id: id,
    dir,
    home,
    tool,
    reason: "other",
    ...texts,
    prompts,
    starred: nth % 50 === 0,
  };
}

function readingCases({ id, dir }: Truth): Case[] {
  return [
    named("command xl"),
    named("xl", "`xl`, shell function"),
    named("command xl -a"),
    named("command xf zorblax", "`xf` rare word"),
    named("command xf the", "`xf` common word, all rows"),
    named("command xf -a zorblax", "`xf -a` rare word"),
    named("command xf -a migration 2>/dev/null || true", "`xf -a` frequent word"),
    named("command xf -b zorblx", "`xf -b` misspelt word"),
    named("command xf -b how did we fix the schema migration", "`xf -b` question of common words"),
    named("command xf --in output zorblax 2>/dev/null || true", "`xf --in output` rare word"),
    named("command xmarks recall search zorblx", "`xmarks recall search`"),
    named("command xmarks status"),
    named("command xmarks stats --by day"),
    // The generated sessions end the day before yesterday.
    named("command xmarks report --since 4d", "`xmarks report` of three days"),
    named("command xj 2>/dev/null || true", "`xj`"),
    named("command xr zorblax 2>/dev/null || true", "`xr` rare word"),
    named("command xr 'npm test'", "`xr` frequent phrase"),
    { ...named("command xq || true", "`xq`"), before: `cd ${dir}` },
    named(`command xg --print ${id}`, "`xg --print`"),
    named(`xg --print ${id}`, "`xg --print`, shell function"),
    named(`command xmarks show ${id}`, "`xmarks show`"),
    named("__xmarks_run complete -- xg ''", "completion of a hash"),
    named(`__xmarks_run complete -- xg ${id[0]}`, "completion of a begun hash"),
    named("__xmarks_run complete -- xl --", "completion of a flag"),
    named("command xg 2>&1 </dev/null || true", "picker, the first list"),
    named("command xmarks picker rows -- zorblax", "picker, a keystroke"),
    named(`command xmarks picker preview -- ${id} zorblax`, "picker, a preview"),
  ];
}

/** A star costs more the more there is to compress, so each agent's session of median size stands for it. */
function starCases(sessions: Truth[]): Case[] {
  return [...Map.groupBy(sessions, ({ tool }) => tool)].flatMap(([tool, own]) => {
    const sized = own.map(({ id, file }) => ({ id, size: Deno.statSync(file).size })).sort((a, b) => a.size - b.size);
    const { id } = sized[sized.length >> 1];
    return [
      named(`command xs ${id} note $RANDOM`, `\`xs\`, a note, ${tool}`),
      named(`command xs ${id}`, `\`xs\`, unstarring, ${tool}`),
      named(`command xs ${id}`, `\`xs\`, a new star, ${tool}`),
    ];
  });
}

function hookCases(home: string, { id, file, dir }: Truth): Case[] {
  const hook = (event: string, fields: object, name: string = event): Case => {
    const payload = { session_id: id, transcript_path: file, cwd: dir, hook_event_name: event, ...fields };
    writeLines(`${home}/${name}.json`, [payload]);
    return { name: `hook: ${name}`, before: AWAIT_JOB, script: `xmarks-hook <~/'${name}.json'` };
  };
  const firstPrompt = hook("UserPromptSubmit", { prompt: "hello", session_id: "new" }, "first prompt");
  return [
    hook("PostToolUse", { tool_name: "Bash", tool_input: { command: "npm test" }, tool_response: { stdout: "ok" } }),
    hook("UserPromptSubmit", { prompt: "hello" }),
    { ...firstPrompt, before: `sed -i.bak 's/"new[0-9]*"/"new'$RANDOM$RANDOM'"/' ~/'first prompt.json'` },
    hook("SessionStart", { source: "startup" }),
    hook("SessionEnd", { reason: "other" }),
    { name: "hook: the detached job after it", script: AWAIT_JOB },
  ];
}

async function repositoryCases(home: string): Promise<Case[]> {
  await inHome(home, "for dir in repo src/*(N/); git init -q $dir; cd repo; xmarks log init");
  const commit = "cd repo; git -c core.hooksPath=/dev/null commit -q --allow-empty -m change$RANDOM";
  return [
    { name: "git hook", before: commit, script: ".git/hooks/post-commit" },
    { ...named("command xmarks log brief"), before: "cd repo" },
    named("command xf -a zorblax", "`xf -a` rare word, in repositories"),
    named("command xmarks report --since 4d", "`xmarks report`, in repositories"),
  ];
}

async function historyCases(home: string, { file, dir }: Truth): Promise<Case[]> {
  const id = "f1a5f1a5-0000";
  const calls = Array.from({ length: 1000 }, (_, nth) => {
    const content = [{ type: "tool_use", id: `call${nth}`, name: "Bash", input: { command: `make target-${nth}` } }];
    const result = [{ type: "tool_result", tool_use_id: `call${nth}`, content: "" }];
    const common = { timestamp: new Date().toISOString(), cwd: dir };
    return [{ type: "assistant", message: { content }, ...common }, {
      type: "user",
      message: { content: result },
      ...common,
    }];
  });
  writeLines(file.replace(/[^/]*$/, `${id}.jsonl`), [{ type: "user", message: { content: "build" } }, ...calls.flat()]);
  await inHome(home, 'for n in {1..100000}; print ": 1700000000:0;echo typed $n" >>typed');
  return [{
    name: "`xmarks flush`, 1,000 into 100,000",
    before: "cp typed .zsh_history; rm -rf .xmarks/history",
    script: `SHELL=zsh command xmarks flush -s ${id}`,
  }];
}

async function largeTranscriptCases(home: string, { file, dir }: Truth): Promise<Case[]> {
  const id = "b16b16b1-0000";
  const path = file.replace(/[^/]*$/, `${id}.jsonl`);
  const bulk = `${JSON.stringify({ parentUuid: null, attachment: { type: "file", text: "x".repeat(50_000) } })}\n`;
  for (let turn = 0; turn < 20_000; turn++) {
    const prompt = { type: "user", message: { content: `turn ${turn}` }, uuid: `big${turn}`, cwd: dir };
    Deno.writeTextFileSync(path, `${JSON.stringify(prompt)}\n${bulk}`, { append: true });
  }
  await inHome(home, "xl; sync");
  return [
    { ...named("command xl", "`xl` after a new line in 1 GB"), before: `print -r ${NEW_LINE} >>${path}` },
    named(`command xmarks picker preview -- ${id} turn`, "picker, a preview of 1 GB"),
  ];
}
