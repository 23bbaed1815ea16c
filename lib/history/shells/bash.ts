import { toBytes } from "../../files.ts";
import { homeDir } from "../../paths.ts";
import { watchingWriters } from "../libc.ts";
import { asEval, expandsHistory, hasControls } from "../replay.ts";
import type { HistoryEntry, HistoryFormat } from "./format.ts";

const TIME_LINE = /^#\d/;

/** Only a single line is one entry under every setting, and survives trimming. */
export const bash: HistoryFormat = {
  defaultPath: () => `${homeDir()}/.bash_history`,
  entries(text) {
    const entries: HistoryEntry[] = [];
    let [start, at] = [0, 0];
    let time: number | undefined;
    for (let end; (end = text.indexOf("\n", at) + 1) > 0; at = end) {
      const body = text.slice(at, end - 1);
      const isTime = TIME_LINE.test(body);
      if (!isTime) entries.push({ start, end, body, bodyStart: at, time });
      start = isTime ? at : end;
      time = isTime ? parseInt(body.slice(1)) : undefined;
    }
    return entries;
  },
  body(command) {
    if (/\n|\\$/.test(command) || hasControls(command) || expandsHistory(command)) return toBytes(asEval(command));
    return toBytes(TIME_LINE.test(command) ? ` ${command}` : command);
  },
  otherBodies: (command) => [toBytes(command)],
  framing(text) {
    const hasTimes = text === "" || /^#\d/m.test(text);
    return (time) => [hasTimes ? `#${time}\n` : "", "\n"];
  },
  // bash takes no lock.
  guard: (path, action) => watchingWriters(path, (writersDone) => action((_, step) => step(writersDone))),
};
