import { appendLine, readText, writeAtomic } from "../core/files.ts";
import { listOf } from "../core/front_matter.ts";
import type { Repository } from "../core/repository.ts";
import { formatDraft, keyOf, parseDraft, type Stub } from "./draft_format.ts";
import { IN_REPO_FOLDER, LogFolders, readStored, type StoredFile } from "./folders.ts";
import { type Branch, currentBranch, filesOfCommit } from "./git.ts";
import { type LogSettings, logSettingsIn } from "./git_settings.ts";
import { type Line, lineOf } from "./lines.ts";
import { ownLogs } from "./logs.ts";
import { branchOfDraft, draftName, isDraftName } from "./names.ts";
import { type FreshCommit, type Mark, reconcile } from "./reconcile.ts";

/** The earlier tool's last release kept the stubs of all branches in this one draft. */
const SHARED_DRAFT = draftName("session");
/** How many logs are checked for stubs that they already hold. A crash or a sandbox can leave those in the draft. */
const LOGS_ASKED = 5;

/** What transcripts add to stubs, by their keys. */
export type Enrichments = Map<string, Pick<Stub, "session" | "bullets">>;

export function draftFiles(folders: LogFolders): StoredFile[] {
  return folders.files().filter(({ name }) => isDraftName(name));
}

export function readDraft(file: StoredFile): Stub[] {
  return parseDraft(readStored(file), file.name === SHARED_DRAFT ? "" : branchOfDraft(file.name));
}

export function currentDraft(repository: Repository, settings: LogSettings = logSettingsIn(repository.root)): Draft {
  return new Draft(
    new LogFolders(repository, settings.inRepo),
    lineOf(repository, currentBranch(repository)),
    settings,
  );
}

/** What has happened on a branch since its last log. */
export class Draft {
  readonly branch: Branch;
  readonly #name: string;

  constructor(readonly folders: LogFolders, readonly line: Line, readonly settings: LogSettings) {
    this.branch = line.branch;
    this.#name = draftName(line.branch.name);
  }

  /** The branch's stubs, brought up to date with git. No file is changed. */
  stubs(enrichments?: Enrichments, fresh?: FreshCommit): Stub[] {
    const logs = ownLogs(this.folders, this.line, LOGS_ASKED);
    const folded = new Set(logs.flatMap(({ fields }) => listOf(fields.get("stubs"))));
    const stored = new Map<string, Stub>();
    for (const stub of this.#files().flatMap(readDraft).filter((stub) => this.#owns(stub))) {
      const bullets = [...new Set([...stored.get(keyOf(stub))?.bullets ?? [], ...stub.bullets])];
      stored.set(keyOf(stub), { ...stub, bullets });
    }
    const last = logs.at(-1);
    const mark: Mark | undefined = last?.head ? last : last ? { time: last.time + 1000 } : this.settings.since;
    const unused = [...stored.values()].filter((stub) => !folded.has(keyOf(stub)));
    return reconcile(this.line, unused, mark, fresh)
      .filter((stub) => !folded.has(keyOf(stub)) && (stored.has(keyOf(stub)) || !this.#onlyCommitsLogs(stub)))
      .map((stub) => {
        const { session = stub.session, bullets = [] } = enrichments?.get(keyOf(stub)) ?? {};
        return { ...stub, session, bullets: [...new Set([...stub.bullets, ...bullets])] };
      });
  }

  /** Replaces the branch's stored stubs with `stubs`. The caller must hold the lock of `folder`. */
  save(folder: string, stubs: Stub[]): void {
    const files = this.#files();
    const target = files.find((file) => file.folder === folder && file.name === this.#name);
    if (target || stubs.length > 0) this.#rewrite(this.folders.pathForWriting(folder, this.#name), target, stubs);
    for (const file of files) {
      if (file === target || file.folder !== folder) continue;
      if (readDraft(file).some((stub) => this.#owns(stub))) this.#rewrite(file.path, file, []);
    }
  }

  #rewrite(path: string, file: StoredFile | undefined, stubs: Stub[]): void {
    const before = readText(path) ?? "";
    const after = formatDraft([...file ? readDraft(file).filter((stub) => !this.#owns(stub)) : [], ...stubs]);
    if (after === before) return;
    // Appending needs no sync to disk, so the user's commit does not have to wait for one.
    if (after.startsWith(before) && /(?:^|\n)$/.test(before)) appendLine(path, after.slice(before.length, -1));
    else writeAtomic(path, after);
  }

  #files(): StoredFile[] {
    const files = draftFiles(this.folders);
    const names = this.line.names.map(({ branch }) => draftName(branch.name)).reverse();
    return [...new Set([SHARED_DRAFT, ...names])].flatMap((name) =>
      files.filter((file) => file.name === name && !this.folders.isTracked(file))
    );
  }

  /** A stub in the shared draft that names no branch belongs to whichever branch reads it first. */
  #owns(stub: Stub): boolean {
    return stub.branch === "" || this.line.owns(stub);
  }

  #onlyCommitsLogs({ sha }: Stub): boolean {
    if (!sha || !this.folders.files().some((file) => this.folders.isTracked(file))) return false;
    const paths = filesOfCommit(this.folders.repository, sha);
    return paths.length > 0 && paths.every((path) => path.startsWith(`${IN_REPO_FOLDER}/`));
  }
}
