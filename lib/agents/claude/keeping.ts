import { namesIn, readText, statOf } from "../../files.ts";
import { asInteger, parseObject } from "../../json.ts";
import type { Keeping } from "../agent.ts";

const DEFAULT_RETENTION_DAYS = 30;
const MANAGED_FOLDERS: Record<string, string> = {
  darwin: "/Library/Application Support/ClaudeCode",
  windows: "C:/Program Files/ClaudeCode",
};

export const keeping: Keeping = {
  files({ home, transcript }) {
    if (!transcript) return { own: [] };
    const paths = [transcript, ...filesBelow(transcript.replace(/\.jsonl$/, ""))];
    return { own: paths.map((path) => path.slice(home.length + 1)) };
  },
  isTranscript: () => true,
  accepts(path, id) {
    const [top, , name, ...below] = path.split("/");
    return top === "projects" && name === (below.length === 0 ? `${id}.jsonl` : id);
  },
  retention(home) {
    const managed = cleanupDays(`${MANAGED_FOLDERS[Deno.build.os] ?? "/etc/claude-code"}/managed-settings.json`);
    const days = managed ?? cleanupDays(`${home}/settings.json`) ?? DEFAULT_RETENTION_DAYS;
    return { days, deliberate: managed !== undefined || days < DEFAULT_RETENTION_DAYS };
  },
};

function filesBelow(folder: string): string[] {
  return namesIn(folder).map((name) => `${folder}/${name}`).flatMap((path) => {
    const info = Deno.lstatSync(path);
    return info.isDirectory ? filesBelow(path) : info.isFile ? [path] : [];
  });
}

function cleanupDays(settingsFile: string): number | undefined {
  return statOf(settingsFile) && asInteger(parseObject(readText(settingsFile) ?? "")?.cleanupPeriodDays);
}
