import { namesIn, statOf } from "../../core/files.ts";
import { realPath } from "../../core/paths.ts";
import type { Keeping } from "../agent.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import { withoutPackedSecrets } from "./large_results.ts";
import { parsePath, projectOf, sessionInName } from "./layout.ts";

export const keeping: Keeping = {
  files({ id, home, transcript }, transcripts) {
    if (!transcript) return { own: [] };
    // After a `/cd`, the earlier subagents are in another project's folder.
    const subagents = namesIn(`${home}/projects`).map((project) => `projects/${project}/subagents/${id}`)
      .flatMap((folder) =>
        statOf(`${home}/${folder}`) ? namesIn(`${home}/${folder}`).map((name) => `${folder}/${name}`) : []
      );
    const main = [transcript, ...transcripts].filter((path) => path.startsWith(`${home}/`))
      .map((path) => path.slice(home.length + 1));
    return { own: [...new Set([...main, ...subagents])].filter((path) => keeping.accepts(path, id)) };
  },
  isTranscript: (path) => path.endsWith(".jsonl"),
  accepts(path, id) {
    const file = parsePath(path);
    if (file?.home !== "") return false;
    if (file.parent === undefined) return sessionInName(file.name) === id;
    return file.parent === id && /^agent-.*\.(?:jsonl|meta\.json)$/.test(file.name);
  },
  /** A session that is present stays where it is, since `moveToItsDir` moves it without leaving a second one. */
  place(path, { home, dir, transcript = "" }) {
    const file = parsePath(path);
    const present = transcript.startsWith(`${home}/`) ? transcript.slice(home.length + 1) : "";
    if (!file || (present && statOf(`${home}/${path}`))) return path;
    if (present.endsWith(`/${file.name}`)) return present;
    const project = parsePath(present)?.project ?? (dir && statOf(dir) ? projectOf(realPath(dir)) : file.project);
    return path.split("/").with(1, project).join("/");
  },
  lineMender() {
    let hasSecrets = false;
    return (line, masked) => {
      hasSecrets ||= masked !== line;
      return withoutPackedSecrets(withoutAlteredSigned(line, masked), hasSecrets);
    };
  },
};
