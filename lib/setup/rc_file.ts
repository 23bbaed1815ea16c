import { isSymlink, readBytes, readText, removePath, statOf, toBytes } from "../core/files.ts";
import {
  basename,
  dirname,
  env,
  envPaths,
  homeDir,
  programPath,
  realPath,
  withTilde,
  xdgConfigHome,
} from "../core/paths.ts";
import { quoteFish, quoteWithHome } from "../core/quote.ts";
import type { Shell } from "../shell_history/shell_note.ts";
import { zshFolder } from "../shell_history/shells/zsh.ts";
import { type Change, hasBackup, replaceForeignFile } from "./change.ts";

/** Ends each line that setup adds, which is how uninstall finds them. */
const MARKER = " # added by xmarks setup";

const OUR_LINES = new RegExp(`^.*${MARKER}[ \\t\\r]*(?:\\n|$)`, "gm");

export interface RcFile {
  shell: Shell;
  path: string;
  /** The installed file that it should source. */
  script: string;
  sourceLine: string;
  pathLine: string;
}

export function binDir(): string {
  return dirname(programPath("xmarks"));
}

export function isOnPath(): boolean {
  return envPaths("PATH")?.some((folder) => realPath(folder) === realPath(binDir())) ?? false;
}

export function rcFiles(): RcFile[] {
  const posix = (shell: Shell, path: string): RcFile => {
    const script = `${binDir()}/xmarks.sh`;
    const sourceLine = `[ ! -f ${quoteWithHome(script)} ] || source ${quoteWithHome(script)}`;
    return { shell, path, script, sourceLine, pathLine: `export PATH="$PATH":${quoteWithHome(binDir())}` };
  };
  const script = `${binDir()}/xmarks.fish`;
  return [
    // Terminals on macOS start login shells, which do not read .bashrc.
    posix("bash", Deno.build.os === "darwin" ? bashLoginFile() : `${homeDir()}/.bashrc`),
    posix("zsh", `${zshFolder()}/.zshrc`),
    {
      shell: "fish",
      path: `${xdgConfigHome()}/fish/config.fish`,
      script,
      sourceLine: `not test -f ${quoteWithHome(script, quoteFish)}; or source ${quoteWithHome(script, quoteFish)}`,
      pathLine: `set -gx PATH $PATH ${quoteWithHome(binDir(), quoteFish)}`,
    },
  ];
}

/** bash reads only the first of these, so a new .bash_profile would silence the others. */
function bashLoginFile(): string {
  const paths = [".bash_profile", ".bash_login", ".profile"].map((name) => `${homeDir()}/${name}`);
  return paths.find(statOf) ?? paths[0];
}

/** The rc file of the shell that SHELL names, if xmarks supports it. */
export function usersRcFile(): RcFile | undefined {
  return rcFiles().find(({ shell }) => basename(env("SHELL") ?? "-").startsWith(shell));
}

/** One character for each byte, because an rc file may be in any encoding and must keep it. */
export function readRc(path: string): string {
  return Array.from(readBytes(path) ?? [], (byte) => String.fromCharCode(byte)).join("");
}

/** A text of ours in the form that `readRc` gives. */
function asRcText(text: string): string {
  return String.fromCharCode(...toBytes(text));
}

export function writeRc(path: string, text: string, purpose: "adding" | "undoing" = "adding"): void {
  const wasOursAlone = purpose === "undoing" && text === "" && !hasBackup(path) && !isSymlink(path);
  if (wasOursAlone) return removePath(path);
  // A file that setup created holds nothing to back up.
  const isUsers = readRc(path).split("\n").some((line) => line && !/# (?:added|raised) by xmarks setup/.test(line));
  replaceForeignFile(path, Uint8Array.from(text, (char) => char.charCodeAt(0)), purpose === "adding" && isUsers);
}

export function planSourceLine({ path, script, sourceLine, pathLine }: RcFile): Change | undefined {
  const rc = readRc(path);
  const isSourced = (readText(path) ?? "").split("\n").some((line) => {
    const expanded = line.replace(/["']/g, "").replace(/~|\$HOME\b|\$\{HOME\}/g, homeDir);
    return !/^\s*#/.test(line) && (line.includes(sourceLine) || expanded.includes(` ${script}`));
  });
  if (isSourced) return undefined;
  // Agents run the commands by name, so they must be on PATH. An agent's shell may stop reading the rc file before it
  // reaches the functions.
  const added = [...isOnPath() ? [] : [pathLine], sourceLine].map((line) => `${line}${MARKER}\n`).join("");
  return {
    what: `source ${withTilde(script)} from ${withTilde(path)}${isOnPath() ? "" : ", and put its folder on PATH"}`,
    apply: () => writeRc(path, rc.replace(OUR_LINES, "").replace(/(?<=[^\n])$/, "\n") + asRcText(added)),
  };
}

export function planSourceLineRemoval({ path }: RcFile): Change | undefined {
  const kept = readRc(path).replace(OUR_LINES, "");
  if (kept === readRc(path)) return undefined;
  return { what: `remove the xmarks lines from ${withTilde(path)}`, apply: () => writeRc(path, kept, "undoing") };
}
