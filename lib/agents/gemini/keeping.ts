import { namesIn, statOf } from "../../core/files.ts";
import { dirname, realPath } from "../../core/paths.ts";
import type { Keeping } from "../agent.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import { isNameOf, parsePath, projectOfDir } from "./layout.ts";

export const keeping: Keeping = {
  files({ id, home, transcript }) {
    if (!transcript) return { own: [] };
    const chats = dirname(transcript);
    const names = namesIn(chats).filter((name) => isNameOf(name, id));
    const subagents = namesIn(`${chats}/${id}`).map((name) => `${id}/${name}`);
    const paths = [...names.filter((name) => !names.includes(`${name}l`)), ...subagents]
      .map((name) => `${chats}/${name}`.slice(home.length + 1));
    return { own: paths.filter((path) => keeping.accepts(path, id)) };
  },
  isTranscript: () => true,
  lineMender: () => withoutAlteredSigned,
  accepts(path, id) {
    const parts = parsePath(path);
    if (!parts || !path.startsWith(`tmp/${parts.project}/chats/`) || path.split("/").length > 5) return false;
    return parts.parent === undefined ? isNameOf(parts.name, id) : parts.parent === id;
  },
  place(path, { home, dir }) {
    if (!dir || !statOf(dir)) return path;
    return `tmp/${projectOfDir(home, realPath(dir))}/${path.split("/").slice(2).join("/")}`;
  },
};
