// Every path in xmarks uses forward slashes, on Windows too. The plain `@std/path` would cost 10 ms at start-up.
import { basename } from "@std/path/posix/basename";
import { dirname as posixDirname } from "@std/path/posix/dirname";
import { join } from "@std/path/posix/join";
import { UserError } from "./errors.ts";

export { basename, join };

export const isWindows: boolean = Deno.build.os === "windows";

/** An environment variable; an empty one counts as unset. */
export function env(name: string): string | undefined {
  return Deno.env.get(name) || undefined;
}

/** The launchers set this variable when they were started in a deleted directory and had to leave it. */
const CWD_GONE: string = "XMARKS_CWD_GONE";

/** Gives a Windows path forward slashes and a capital drive letter. On other systems the path is unchanged. */
export function portable(path: string): string {
  if (!isWindows) return path;
  // Programs differ in the case of the drive letter, and in whether they write the long form, `\\?\C:\`.
  return path.replaceAll("\\", "/").replace(/^\/\/\?\/(UNC\/)?/, (_, share) => share ? "//" : "")
    .replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

/** The parent folder. On Windows, the root of a drive is its own parent, as `/` is. */
export function dirname(path: string): string {
  return isWindows && /^[A-Z]:\/[^/]*\/?$/i.test(path) ? path.slice(0, 3) : posixDirname(path);
}

export function isAbsolute(path: string): boolean {
  return path.startsWith("/") || /^[A-Za-z]:[\\/]/.test(path);
}

export function homeDir(): string {
  // On Windows the agents ignore HOME, which Git Bash sets.
  const home = (isWindows ? env("USERPROFILE") : undefined) ?? env("HOME");
  if (!home) throw new UserError("HOME is not set; set it to your home directory");
  return tidy(portable(home));
}

/** The directory that the command was started in. Throws if it was deleted. */
export function workingDir(): string {
  const dir = workingDirIfAny();
  if (dir === undefined) throw new UserError("the current directory no longer exists; cd to another one");
  return dir;
}

/** Like `workingDir`, but undefined if the directory was deleted. */
export function workingDirIfAny(): string | undefined {
  return env(CWD_GONE) ? undefined : portable(Deno.cwd());
}

function tidy(path: string): string {
  if (!/\/\/|\/\.\.?(?:\/|$)|\/$/.test(path)) return path;
  const share = isWindows && path.startsWith("//") ? "/" : "";
  return share + join(path).replace(/(?<=[^:])\/$/, "");
}

/** An absolute path without a trailing slash, from one that a user typed: `~` is the home directory. */
export function absolute(path: string, base?: string): string {
  const expanded = portable(path).replace(/^~(?=\/|$)/, homeDir);
  return tidy(isAbsolute(expanded) ? expanded : `${portable(base ?? workingDir())}/${expanded}`);
}

/** The path with symlinks resolved, or unchanged if that is not possible. */
export function realPath(path: string): string {
  try {
    return portable(Deno.realPathSync(path));
  } catch {
    return path;
  }
}

/** The form in which paths are compared. On a Mac, agents record composed accents and Finder makes decomposed ones. */
export function comparablePath(path: string): string {
  return path.normalize();
}

/** True for `folder` itself and for everything below it. */
export function isWithin(path: string, folder: string): boolean {
  return comparablePath(`${path}/`).startsWith(comparablePath(folder.endsWith("/") ? folder : `${folder}/`));
}

/** The path with the home directory written as `~`. */
export function withTilde(path: string): string {
  const home = homeDir();
  return home !== "/" && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

/** The paths in a variable that is written like PATH. */
export function envPaths(name: string): string[] | undefined {
  return env(name)?.split(isWindows ? ";" : ":").filter(Boolean).map((path) => absolute(path));
}

/** A session id as one harmless path segment. Ordinary ids stay as they are. */
export function fileNameOf(id: string): string {
  return encodeURIComponent(id.toWellFormed()).replace(/^\./, "%2E");
}

function xdgDir(name: string, fallback: string): string {
  const value = env(name);
  return value && isAbsolute(value) ? absolute(value) : `${homeDir()}/${fallback}`;
}

export function xdgConfigHome(): string {
  return xdgDir("XDG_CONFIG_HOME", ".config");
}

export function xdgDataHome(): string {
  return xdgDir("XDG_DATA_HOME", ".local/share");
}

export function dataDir(): string {
  return `${homeDir()}/.xmarks`;
}

export function cacheDir(): string {
  return `${xdgDir("XDG_CACHE_HOME", ".cache")}/xmarks`;
}

/**
 * Each host has its own file, because home directories are often shared over NFS, where SQLite's locks are not safe.
 */
function databaseFile(name: string): string {
  // A Mac's name changes with the network that it is on.
  const host = Deno.build.os === "darwin" ? "mac" : Deno.hostname();
  return `${cacheDir()}/${name}-${fileNameOf(host)}.db`;
}

export function indexFile(): string {
  return databaseFile("index");
}

export function wordsFile(): string {
  return databaseFile("words");
}

export function configFile(): string {
  return `${xdgConfigHome()}/xmarks/config.jsonc`;
}

export function sessionsFile(): string {
  return absolute(env("XMARKS_SESSIONS") ?? `${dataDir()}/sessions.jsonl`);
}

export function jobsFile(): string {
  return absolute(env("XMARKS_JOBS") ?? `${dataDir()}/jobs.jsonl`);
}

export function deletedFile(): string {
  return `${dataDir()}/deleted`;
}

export function archiveDir(): string {
  return `${dataDir()}/archive`;
}

export function auditDir(): string {
  return `${xdgDataHome()}/agent-history/log`;
}

export function auditFile(sessionId: string): string {
  return `${auditDir()}/${fileNameOf(sessionId)}.jsonl`;
}

/** The path of one of the three installed programs. The launchers pass their folder in `XMARKS_BIN`. */
export function programPath(name: "xmarks" | "xmarks-hook" | "xmarks-summarize"): string {
  const folder = env("XMARKS_BIN") ?? dirname(portable(Deno.execPath()));
  return `${portable(folder)}/${name}${isWindows ? ".exe" : ""}`;
}

/** The name that this executable was started by. On Windows, each short name is a hard link to `xmarks.exe`. */
export function ownName(): string {
  return basename(portable(Deno.execPath())).toLowerCase().replace(/\.exe$/, "");
}
