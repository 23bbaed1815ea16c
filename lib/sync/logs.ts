// Handoff logs are identified by their content. A log that was extended or edited replaces its earlier states, and any
// other gets a number of its own. The logs of a repository that is not on this machine wait in a folder until it is.
import { digestOf } from "../agents/shared/digest.ts";
import { cloneAmong, remoteOf } from "../archive/whereabouts.ts";
import { namesIn, readText, removePath, statOf, writeAtomic } from "../core/files.ts";
import { listOf } from "../core/front_matter.ts";
import { asArray, asInteger, asObject, asText, parseObject } from "../core/json.ts";
import { absolute, basename, homeDir, withTilde } from "../core/paths.ts";
import { repositoriesAround, type Repository } from "../core/repository.ts";
import { stampAt } from "../core/stamps.ts";
import { CONTROL, fingerprint } from "../core/text.ts";
import { filesIn, LogFolders, readStored, type StoredFile, withFolderLock } from "../handoff/folders.ts";
import { logSettingsIn } from "../handoff/git_settings.ts";
import { SYNCED_FIELD } from "../handoff/items.ts";
import { type LogFile, logFiles, readLog } from "../handoff/logs.ts";
import { dirsWithLogs, logName, logsDir, parseLogName } from "../handoff/names.ts";
import { writesOf } from "../handoff/writes.ts";
import type { Store } from "../store/store.ts";
import { isInPlace } from "./filters.ts";
import type { Ledger, LogEntry } from "./ledger.ts";
import { malformed } from "./messages.ts";
import type { Sender } from "./sender.ts";
import { textsIn } from "./state_files.ts";

const WAITING = "elsewhere-";
const PLACE_FILE = "repository.json";
const MAX_LOG_LENGTH = 4 * 1024 * 1024;

/** A repository as another machine can find it: by its directory, with `~` for the home, or by its remote. */
interface Place {
  dir: string;
  remote?: string;
}

export interface SentLog {
  place: Place;
  name: string;
  text: string;
  modified: number;
  /** The hashes of its earlier states. */
  replaces: string[];
  sessions: string[];
}

/** The fields that hold only on one machine. A log without a branch's id belongs to the branch of its name. */
function localLines(): RegExp {
  return new RegExp(`^(?:branch_id|${SYNCED_FIELD}):.*\\n`, "gm");
}

function portableText(file: StoredFile): string {
  return readStored(file).replace(localLines(), "");
}

/** A log's text for this machine. One that takes the place of `earlier` keeps the local fields of that. */
function localText(text: string, earlier?: StoredFile): string {
  const lines = earlier
    ? readStored(earlier).match(localLines())
    : [`${SYNCED_FIELD}: "${new Date().toISOString()}"\n`];
  return text.replace(/^(?=head:)/m, () => lines?.join("") ?? "");
}

function hashOf(text: string): string {
  return digestOf("sha256", text).slice(0, 20);
}

function placeOf(repository: Repository): Place {
  return { dir: withTilde(repository.mainRoot), remote: remoteOf(repository) };
}

function checkedPlace(value: unknown): Place {
  return { dir: asText(asObject(value).dir) ?? "/", remote: asText(asObject(value).remote) };
}

function logsOnDisk(): { file: LogFile; place: Place }[] {
  const inRepositories = repositoriesAround(dirsWithLogs().filter(statOf)).map((repository) => {
    const folders = new LogFolders(repository);
    return { files: folders.files().filter((file) => !folders.isTracked(file)), place: placeOf(repository) };
  });
  const waiting = waitingFolders().map(({ folder, place }) => ({ files: filesIn(folder), place }));
  return [...inRepositories, ...waiting].flatMap(({ files, place }) =>
    logFiles(files).map((file) => ({ file, place }))
  );
}

/** Changes when any log does. */
export function stampOfLogs(): string {
  return String(logsOnDisk().map(({ file }) => stampAt(file.path)));
}

export class Logs {
  /** By hash. */
  readonly #present = new Map<string, { file: LogFile; place: Place; entry: LogEntry }>();

  /** Brings the ledger up to date with the logs on disk. */
  constructor(private readonly store: Store, private readonly ledger: Ledger) {
    const entries: Ledger["logs"] = {};
    for (const { file, place } of logsOnDisk()) {
      const entry = entries[file.path] = this.#entryOf(file);
      this.#present.set(entry.hash, { file, place, entry });
    }
    ledger.logs = entries;
  }

  #entryOf(file: LogFile): LogEntry {
    const [before, stamp] = [this.ledger.logs[file.path], stampAt(file.path)];
    if (before?.stamp === stamp) return before;
    const [log, hash] = [readLog(file), hashOf(portableText(file))];
    // The earlier tool's logs have no time in them.
    const began = log.fields.has("written") ? writesOf(log)[0].time : 0;
    const authors = listOf(log.fields.get("item_authors")).flatMap((line) => line.split(" ").slice(1));
    const { logVersions } = this.ledger;
    logVersions[hash] ??= before?.began === began ? [...logVersions[before.hash] ?? [], before.hash] : [];
    this.ledger.touch();
    return { stamp, hash, began, sessions: [...new Set([...log.sessions, ...authors])] };
  }

  /** A log holds the words of its sessions, so it goes only where all of them may. */
  sendable({ rules, withheld, allowed }: Sender): string[] {
    const ids = new Set(rules.length > 0 ? Array.from(allowed, (key) => key.slice(key.indexOf(":") + 1)) : []);
    const mayGo = ({ sessions }: LogEntry, { dir, remote }: Place): boolean =>
      !sessions.some((id) => withheld.has(id)) && rules.every(({ filters }) => {
        const { dirs: _, remote: __, ...others } = filters;
        if (!isInPlace(filters, absolute(dir, homeDir()), () => remote)) return false;
        return Object.keys(others).length === 0 || (sessions.length > 0 && sessions.every((id) => ids.has(id)));
      });
    return [...this.#present].filter(([, { entry, place }]) => mayGo(entry, place)).map(([hash]) => hash).sort();
  }

  /** The logs that this machine has never had, not even as an earlier state of another log. */
  wanted(hashes: string[]): string[] {
    const known = new Set(Object.entries(this.ledger.logVersions).flat(2));
    return hashes.filter((hash) => !known.has(hash));
  }

  read(hash: string): SentLog {
    const { file, place, entry: { sessions } } = this.#present.get(hash)!;
    const modified = statOf(file.path)?.mtime?.getTime() ?? 0;
    return {
      place,
      name: file.name,
      text: portableText(file),
      modified,
      replaces: this.ledger.logVersions[hash],
      sessions,
    };
  }

  /** Returns how many were stored. `gone` are the ids of the sessions that the user has removed here. */
  async accept(logs: SentLog[], gone: Set<string>): Promise<number> {
    let stored = 0;
    for (const log of logs) {
      const hash = hashOf(log.text);
      const earlier = log.replaces.flatMap((each) => this.#present.get(each) ?? []).at(-1);
      // The words of a deleted session stay in the earlier state for as long as the session can be brought back.
      const sessions = [...log.sessions, ...earlier?.entry.sessions ?? []];
      if (this.wanted([hash]).length === 0 || sessions.some((id) => gone.has(id))) continue;
      await this.#inFolderOf(log.place, (folder) => {
        const isSame = earlier && stampAt(earlier.file.path) === earlier.entry.stamp;
        const path = isSame ? earlier.file.path : freePath(folder, log.name);
        writeAtomic(path, localText(log.text, isSame ? earlier.file : undefined));
        Deno.utimeSync(path, log.modified / 1000, log.modified / 1000);
        if (isSame) this.#present.delete(earlier.entry.hash);
      });
      this.ledger.logVersions[hash] = log.replaces;
      this.ledger.touch();
      stored++;
    }
    return stored;
  }

  async #inFolderOf(place: Place, write: (folder: string) => void): Promise<void> {
    const clone = await cloneAt(this.store, place);
    if (clone) return await foldersOf(clone).change(write);
    const folder = `${logsDir()}/${WAITING}${fingerprint(place.remote ?? place.dir).toString(36)}`;
    await withFolderLock(folder, () => {
      writeAtomic(`${folder}/${PLACE_FILE}`, `${JSON.stringify(place)}\n`);
      write(folder);
    });
  }
}

function foldersOf(repository: Repository): LogFolders {
  return new LogFolders(repository, logSettingsIn(repository.root).inRepo);
}

function freePath(folder: string, name: string): string {
  const { branch, date, number } = parseLogName(name)!;
  const taken = logFiles(filesIn(folder), branch).map((file) => file.number);
  return `${folder}/${logName(branch, taken.includes(number) ? Math.max(...taken) + 1 : number, date)}`;
}

function waitingFolders(): { folder: string; place: Place }[] {
  return namesIn(logsDir()).filter((name) => name.startsWith(WAITING)).flatMap((name) => {
    const place = parseObject(readText(`${logsDir()}/${name}/${PLACE_FILE}`) ?? "");
    return place ? { folder: `${logsDir()}/${name}`, place: checkedPlace(place) } : [];
  });
}

async function cloneAt(store: Store, { dir, remote }: Place): Promise<Repository | undefined> {
  const path = absolute(dir, homeDir());
  const [there] = repositoriesAround([path].filter(statOf)).filter(({ root }) => basename(root) === basename(path));
  if (there && (remoteOf(there) ?? remote) === (remote ?? remoteOf(there))) return there;
  return remote ? cloneAmong([...dirsWithLogs(), ...await store.dirs()], remote) : undefined;
}

/** Gives the logs that were waiting to their repositories, where those are here now. */
export async function deliverWaitingLogs(store: Store): Promise<void> {
  for (const { folder, place } of waitingFolders()) {
    const clone = await cloneAt(store, place);
    if (!clone) continue;
    await foldersOf(clone).change((home) => {
      for (const file of logFiles(filesIn(folder))) {
        const [path, time] = [freePath(home, file.name), statOf(file.path)!.mtime!];
        writeAtomic(path, localText(portableText(file)));
        Deno.utimeSync(path, time, time);
        removePath(file.path);
      }
    });
    removePath(folder);
  }
}

export function checkedLogs(value: unknown): SentLog[] {
  return asArray(value).map(asObject).map(({ place, name, text, modified, replaces, sessions }) => {
    const isName = typeof name === "string" && parseLogName(name) && !/[/\\\n]/.test(name) && !CONTROL.test(name);
    if (!isName || typeof text !== "string" || text.length > MAX_LOG_LENGTH) throw malformed("a handoff log");
    const time = Math.min(Math.max(asInteger(modified) ?? 0, 0), Date.now());
    return {
      place: checkedPlace(place),
      name,
      text,
      modified: time,
      replaces: textsIn(replaces),
      sessions: textsIn(sessions),
    };
  });
}
