import { HOME_VARIABLE, NOTED } from "./home.ts";

/**
 * Pi has no hooks but extensions, so this one runs `program`, which may begin with `~/`. The calls go one at a time and
 * in order. Pi waits for them only before a session's first request, for the brief, and when the session ends.
 */
export function extension(program: string): string {
  return `// Tells xmarks of Pi's sessions. Written by xmarks setup, and removed by xmarks uninstall.
export default async function (pi) {
  const { execFile } = await import("node:child_process");
  const { appendFile, readFile } = await import("node:fs/promises");
  const { homedir } = await import("node:os");
  const { resolve } = await import("node:path");
  const program = ${JSON.stringify(program)}.replace(/^~/, homedir);
  let queue = Promise.resolve();
  let brief;
  const entries = (ctx) => ctx.sessionManager.getEntries();
  const isFresh = (ctx) => !entries(ctx).some((entry) => entry.message?.role === "user");
  const isScripted = (ctx) => !ctx.hasUI || (ctx.mode === "rpc" && isFresh(ctx));
  const fileOf = (ctx) => ctx.sessionManager.getSessionFile() && resolve(ctx.sessionManager.getSessionFile());
  function send(ctx, fields) {
    const { sessionManager: session, cwd } = ctx;
    const file = fileOf(ctx);
    if (!file) return;
    const payload = JSON.stringify({ id: session.getSessionId(), file, cwd, scripted: isScripted(ctx), ...fields });
    const run = (done) =>
      execFile(program, ["pi"], { timeout: 10000 }, (_, out) => done(out)).stdin.on("error", () => {}).end(payload);
    return queue = queue.then(() => new Promise(run)).catch(() => {});
  }
  // A flag or a project's settings can put a transcript where xmarks would never look.
  async function noteUnusualPlace(file) {
    const home = (process.env.${HOME_VARIABLE} || "~/.pi/agent").replace(/^~/, homedir);
    if (!file || resolve(file, "../..") === resolve(home, "sessions")) return;
    const list = resolve(home, ${JSON.stringify(NOTED)});
    if (!(await readFile(list, "utf8").catch(() => "")).includes(file)) await appendFile(list, file + "\\n");
  }
  pi.on("session_start", (_, ctx) => {
    // Pi tells its session to the model's commands, but not to those that the user runs with "!".
    if (ctx.mode === "tui") process.env.PI_SESSION_ID = ctx.sessionManager.getSessionId();
    brief = send(ctx, { event: "start", fresh: isFresh(ctx) });
  });
  pi.on("input", ({ text, source }, ctx) => void (source !== "extension" && send(ctx, { prompt: text })));
  pi.on("before_agent_start", async (_, ctx) => {
    // Nothing else in a transcript tells a scripted run from a person's. The model is not sent this entry.
    const was = entries(ctx).findLast((entry) => entry.customType === "xmarks-run")?.data?.scripted ?? false;
    if (was !== isScripted(ctx) && (was || isFresh(ctx))) pi.appendEntry("xmarks-run", { scripted: !was });
    await noteUnusualPlace(fileOf(ctx)).catch(() => {});
    const content = (await brief)?.trim();
    brief = undefined;
    if (content) return { message: { customType: "xmarks", content, display: false } };
  });
  pi.on("tool_result", ({ toolName: tool, toolCallId: call, input, structuredContent: result }, ctx) => {
    if (/^(bash|powershell)$/.test(tool)) send(ctx, { tool, call, command: input.command, code: result?.exit_code });
  });
  pi.on("ui_prompt_start", ({ title }, ctx) => void send(ctx, { event: "ask", title }));
  pi.on("ui_prompt_end", (_, ctx) => void send(ctx, { event: "answered" }));
  pi.on("session_shutdown", async ({ reason }, ctx) => {
    // When the user quits, Pi has restored the terminal by now.
    if (reason === "quit" && process.stdin.isRaw) reason = "signal";
    if (reason !== "reload") await send(ctx, { event: "end", reason });
  });
}
`;
}
