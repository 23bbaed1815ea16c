import { concatBytes, isSymlink, readBytes, removePath, statOf, toBytes, toText } from "../files.ts";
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
} from "../paths.ts";
import { quoteFish, quotePosix } from "../quote.ts";
import { type Change, hasBackup, replaceForeignFile } from "./change.ts";

/** Ends each line that setup adds, which is how uninstall finds them. */
const MARKER = " # added by xmarks setup";

export interface RcFile {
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

export function rcFiles(): Record<string, RcFile> {
  const posix = (path: string): RcFile => {
    const script = `${binDir()}/xmarks.sh`;
    const sourceLine = `[ ! -f ${quotePosix(script)} ] || source ${quotePosix(script)}`;
    return { path, script, sourceLine, pathLine: `export PATH="$PATH":${quotePosix(binDir())}` };
  };
  const script = `${binDir()}/xmarks.fish`;
  return {
    // Terminals on macOS start login shells, which do not read .bashrc.
    bash: posix(Deno.build.os === "darwin" ? bashLoginFile() : `${homeDir()}/.bashrc`),
    zsh: posix(`${env("ZDOTDIR") ?? homeDir()}/.zshrc`),
    fish: {
      path: `${xdgConfigHome()}/fish/config.fish`,
      script,
      sourceLine: `not test -f ${quoteFish(script)}; or source ${quoteFish(script)}`,
      pathLine: `set -gx PATH $PATH ${quoteFish(binDir())}`,
    },
  };
}

/** bash reads only the first of these, so a new .bash_profile would silence the others. */
function bashLoginFile(): string {
  const paths = [".bash_profile", ".bash_login", ".profile"].map((name) => `${homeDir()}/${name}`);
  return paths.find(statOf) ?? paths[0];
}

/** The rc file of the shell that SHELL names, if xmarks supports it. */
export function usersRcFile(): RcFile | undefined {
  return Object.entries(rcFiles()).find(([shell]) => basename(env("SHELL") ?? "-").startsWith(shell))?.[1];
}

/** As bytes, because an rc file may be in any encoding. */
function linesOf(bytes: Uint8Array): Uint8Array[] {
  const lines = [];
  for (let start = 0, end; start < bytes.length; start = end) {
    lines.push(bytes.subarray(start, end = bytes.indexOf(10, start) + 1 || bytes.length));
  }
  return lines;
}

function isOurs(line: Uint8Array): boolean {
  return toText(line).trimEnd().endsWith(MARKER);
}

export function planSourceLine({ path, script, sourceLine, pathLine }: RcFile): Change | undefined {
  const lines = linesOf(readBytes(path) ?? new Uint8Array());
  const isSourced = lines.map(toText).some((line) => {
    const expanded = line.replace(/["']/g, "").replace(/~|\$HOME\b|\$\{HOME\}/g, homeDir);
    return !/^\s*#/.test(line) && (line.includes(sourceLine) || expanded.includes(` ${script}`));
  });
  if (isSourced) return undefined;
  const kept = lines.filter((line) => !isOurs(line));
  // Agents start the commands by name, and see functions only if the rc file is read that far.
  const added = [...isOnPath() ? [] : [pathLine], sourceLine].map((line) => `${line}${MARKER}\n`).join("");
  const separator = kept.length > 0 && kept.at(-1)!.at(-1) !== 10 ? "\n" : "";
  return {
    what: `source ${withTilde(script)} from ${withTilde(path)}${isOnPath() ? "" : ", and put its folder on PATH"}`,
    apply: () => replaceForeignFile(path, concatBytes([...kept, toBytes(separator + added)]), true),
  };
}

export function planSourceLineRemoval({ path }: RcFile): Change | undefined {
  const lines = linesOf(readBytes(path) ?? new Uint8Array());
  const kept = lines.filter((line) => !isOurs(line));
  if (kept.length === lines.length) return undefined;
  const wasOursAlone = kept.length === 0 && !hasBackup(path) && !isSymlink(path);
  return {
    what: `remove the xmarks lines from ${withTilde(path)}`,
    apply: () => wasOursAlone ? removePath(path) : replaceForeignFile(path, concatBytes(kept), false),
  };
}
