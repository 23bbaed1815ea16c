import { namesIn } from "../../core/files.ts";
import { isRunning } from "../../core/processes.ts";
import type { OpenSigns } from "../agent.ts";
import { SESSIONS } from "./home.ts";

export const open: OpenSigns = {
  sessions: (home) =>
    namesIn(`${home}/${SESSIONS}`).filter((name) => !name.includes(".")).flatMap((id) =>
      namesIn(`${home}/${SESSIONS}/${id}`).map((name) => Number(/^inuse\.(\d+)\.lock$/.exec(name)?.[1]))
        .filter((pid) => pid && isRunning(pid)).map((pid) => ({ id, pid }))
    ),
};
