// Starts the user's own ssh, or the command given in its place. xmarks opens no connection itself.
import { UsageError, UserError } from "../core/errors.ts";
import { isWindows } from "../core/paths.ts";
import { findProgram } from "../core/processes.ts";
import { clip, CONTROL, oneLine } from "../core/text.ts";
import { VERSION } from "../core/version.ts";
import { Channel, Cut, PROTOCOL, Refusal } from "./channel.ts";
import type { Host } from "./hosts.ts";

/**
 * A shell that runs one command has a short PATH, so the usual places are added, and then the login shell is asked.
 * It has no single quote, backslash or exclamation mark, and so passes through any login shell inside single quotes.
 */
const SERVE = 'PATH="$PATH:$HOME/.local/bin:/usr/local/bin:/opt/homebrew/bin"; ' +
  'command -v xmarks >/dev/null && exec xmarks sync --serve; exec "${SHELL:-sh}" -lc "exec xmarks sync --serve"';
const KEPT_ERROR_LENGTH = 400;
const LAST_WORDS_MILLISECONDS = 2000;

export function checkHostName(name: string): void {
  if (name === "" || name.startsWith("-") || /\s/.test(name) || CONTROL.test(name)) {
    throw new UsageError(`${JSON.stringify(name)} cannot be a host; for options of ssh, use --via "ssh OPTIONS HOST"`);
  }
}

function commandLine({ name, via }: Host, isUnattended: boolean): string[] {
  // Some such commands pass their arguments through a shell, and some do not. A bare `sh` that reads its script from
  // stdin works with both.
  if (via) return [...isWindows ? ["cmd", "/c"] : ["/bin/sh", "-c"], `${via} sh`];
  checkHostName(name);
  if (!findProgram("ssh")) throw new UserError("ssh is not on PATH; install it, or give another way in with --via");
  return ["ssh", ...isUnattended ? ["-o", "BatchMode=yes"] : [], name, `sh -c '${SERVE}'`];
}

/** Runs `talk` while xmarks serves on the host. */
export async function withConnection<T>(
  host: Host,
  isUnattended: boolean,
  talk: (channel: Channel) => Promise<T>,
): Promise<T> {
  const [program, ...args] = commandLine(host, isUnattended);
  // A person must see what ssh asks of them while it waits, such as a link at which to log in.
  const isWatched = !isUnattended && Deno.stderr.isTerminal();
  const env: Record<string, string> = isUnattended ? { SSH_ASKPASS_REQUIRE: "never" } : {};
  const child = new Deno.Command(program, {
    args,
    env,
    stdin: "piped",
    stdout: "piped",
    stderr: isWatched ? "inherit" : "piped",
  }).spawn();
  let errors = "";
  const heard = isWatched || (async (): Promise<void> => {
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      errors = (errors + text).slice(-KEPT_ERROR_LENGTH);
    }
  })();
  const input = child.stdin.getWriter();
  const channel = new Channel(child.stdout, (bytes) => input.write(bytes), !isUnattended);
  let isGreeted = false;
  try {
    if (host.via) await channel.write(`${SERVE}\n`);
    const { protocol, version } = await channel.greeting();
    isGreeted = true;
    if (protocol !== PROTOCOL) {
      throw new UserError(
        `it has xmarks ${clip(version, 40)}, which cannot sync with ${VERSION}; update the older one`,
      );
    }
    const result = await talk(channel);
    await input.close();
    await child.status;
    return result;
  } catch (error) {
    input.close().catch(() => {});
    const ended = Promise.all([child.status, heard]).then(() => true);
    const late = new Promise<false>((resolve) => setTimeout(resolve, LAST_WORDS_MILLISECONDS, false));
    if (!await Promise.race([ended, late])) stop(child);
    if (error instanceof Refusal) throw new UserError(`on the other side: ${error.message}`);
    if (!(error instanceof Cut)) throw error;
    const said = errors.trim() ? ` (${oneLine(errors)})` : "";
    throw new UserError(
      isGreeted
        ? `the connection was cut${said}; nothing is lost, and the next sync goes on from here`
        : `xmarks did not answer${said}; the host must be reachable, and have a version of xmarks that can sync`,
    );
  }
}

function stop(child: Deno.ChildProcess): void {
  try {
    child.kill();
  } catch {
    // The command has ended already, and a process that it started is keeping its output open.
  }
}
