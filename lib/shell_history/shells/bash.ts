import { toBytes } from "../../core/files.ts";
import { homeDir } from "../../core/paths.ts";
import { watchingWriters } from "../libc.ts";
import { asEval, expandsHistory, hasControls } from "../replay.ts";
import type { HistoryFormat } from "./format.ts";

const TIME_LINE = /^#(\d+)/;

/** Each command is written as one line, since only that stays one entry under every setting and after trimming. */
export const bash: HistoryFormat = {
  defaultPath: () => `${homeDir()}/.bash_history`,
  scan(text, found) {
    for (let start = 0, at = 0, end; (end = text.indexOf("\n", at) + 1) > 0; at = end) {
      const isTime = text[at] === "#" && text[at + 1] >= "0" && text[at + 1] <= "9";
      if (!isTime) found(start, at, end - 1, end);
      start = isTime ? at : end;
    }
  },
  timePattern: TIME_LINE,
  body(command) {
    if (/\n|\\$/.test(command) || hasControls(command) || expandsHistory(command)) return toBytes(asEval(command));
    return toBytes(TIME_LINE.test(command) ? ` ${command}` : command);
  },
  otherBodies: (command) => [toBytes(command)],
  framing(text, end, options) {
    // If the file starts with a timestamp, bash reads all lines up to the next timestamp as one entry. So a timestamp
    // is put first only if one was there before.
    const hasTimes = text === "" ? !options.includes("no-times") : (end === "oldest" ? TIME_LINE : /^#\d/m).test(text);
    return (time) => [hasTimes ? `#${time}\n` : "", "\n"];
  },
  // bash takes no lock.
  guard: (path, action) => watchingWriters(path, (writersDone) => action((_, step) => step(writersDone))),
};
