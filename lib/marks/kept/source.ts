import { loadAgent, loadKeeping } from "../../agents/registry.ts";
import type { Entry, Reader, Reading } from "../../agents/source.ts";
import { concatBytes, toText } from "../../core/files.ts";
import { absolute, dirname, homeDir } from "../../core/paths.ts";
import { stampAt } from "../../core/stamps.ts";
import { copyFiles, damageReport, openCopy } from "./folder.ts";
import { Damage, type Part, readPack } from "./pack.ts";

/**
 * The archive as the index sees it: each pack is a folder of transcripts. Packs change only by being renamed into the
 * archive, so all of them carry a `version`, and a command checks nothing but the archive's own folder.
 */
export const keptReader: Reader = {
  list: ({ path, version }, _home, warn) =>
    version === undefined
      ? copyFiles().map((copy) => ({ path: copy, kind: "folder", version: String(stampAt(copy)) }))
      : transcriptsIn(path, version, warn),
  read: readKeptTranscript,
};

async function transcriptsIn(copy: string, version: string, warn: Reading["warn"]): Promise<Entry[]> {
  using file = openCopy(copy);
  if (!file) return [];
  try {
    const { manifest: { id, tool, home: storedHome }, parts } = readPack(file);
    const home = absolute(storedHome, homeDir());
    const keeping = await loadKeeping(tool);
    return parts.flatMap(({ path, ancestor, born }, nth): Entry[] => {
      if (ancestor || !keeping?.isTranscript(path)) return [];
      const keptFor = { tool, home, path: `${home}/${path}`, born };
      return [{ path: `${copy}/${nth}`, kind: "file", session: id, version, keptFor }];
    });
  } catch (error) {
    report(copy, error, warn);
    return [];
  }
}

async function readKeptTranscript(reading: Reading): Promise<void> {
  const { path, session, keptFor } = reading.entry;
  const { tool, home, path: original } = keptFor!;
  const { facts } = reading;
  using file = Deno.openSync(dirname(path));
  try {
    const { manifest, parts } = readPack(file);
    const partAt = (path: string): Part | undefined => parts.find((part) => `${home}/${part.path}` === path);
    const content = ReadableStream.from(partAt(original)?.content() ?? []);
    const keptText = async (path: string): Promise<string | undefined> => {
      const part = partAt(path);
      return part && toText(concatBytes(await Array.fromAsync(part.content())));
    };
    const inner: Reading = { ...reading, entry: { path: original, kind: "file", session }, home, content, keptText };
    await (await loadAgent(tool)).read(inner);
    reading.skipped = inner.skipped;
    reading.substance = inner.substance;
    facts.dir ??= manifest.dir;
    facts.name ??= manifest.name;
    facts.title ??= manifest.title;
  } catch (error) {
    // What could be read stays listed, so that the user can find the session and learn its fate.
    report(dirname(path), error, reading.warn);
  } finally {
    // An imported transcript must not speak for another session.
    facts.session = session;
  }
}

function report(copy: string, error: unknown, warn: Reading["warn"]): void {
  if (!(error instanceof Damage)) throw error;
  warn(damageReport(copy, error));
}
