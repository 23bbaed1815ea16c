import type { Asking, Question } from "../agents/agent.ts";
import { commandOf } from "../agents/shared/launch.ts";
import { UserError } from "../core/errors.ts";
import { removePath, toText } from "../core/files.ts";
import type { JsonObject } from "../core/json.ts";
import { feedInput, findProgram, killTree } from "../core/processes.ts";
import type { Session } from "../core/session.ts";

const DEFAULT_SECONDS = 45;

/** One model call about `text`, under the session's own account. Throws if it fails or overruns. */
export async function askModel(
  asking: Asking,
  session: Session,
  question: Question,
  text: string,
  seconds: number = DEFAULT_SECONDS,
): Promise<JsonObject> {
  // An empty directory has no project settings for the client to pick up.
  const cwd = Deno.makeTempDirSync({ prefix: "xmarks-" });
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    const { argv, env } = await asking.command(session, question, cwd);
    if (!findProgram(argv[0])) throw new UserError(`${argv[0]} is not on PATH`);
    const options = { cwd, stdin: "piped", stdout: "piped", stderr: "piped" } as const;
    const child = commandOf(argv, { ...env, XMARKS_IN_HOOK: "1" }, options).spawn();
    feedInput(child, text);
    const overrun = new Promise<never>((_, reject) => {
      timer = setTimeout(() => {
        reject(new UserError(`${argv[0]} gave no answer within ${seconds} s`));
        killTree(child.pid);
      }, seconds * 1000);
    });
    const { success, code, stdout, stderr } = await Promise.race([child.output(), overrun]);
    const answer = asking.answer(toText(stdout) || toText(stderr));
    if (!success) throw new UserError(`${argv[0]} exited with status ${code}`);
    return answer;
  } finally {
    clearTimeout(timer);
    removePath(cwd);
  }
}
