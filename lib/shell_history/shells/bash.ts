import { toBytes } from "../../core/files.ts";
import { homeDir } from "../../core/paths.ts";
import { watchingWriters } from "../libc.ts";
import { asEval, expandsHistory, hasControls } from "../replay.ts";
import type { HistoryFormat } from "./format.ts";

const TIME_LINE = /^#(\d+)/;

/** Only a single line is one entry under every setting, and survives trimming. */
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
    // If the first line is a time, bash takes all lines up to the next time for one entry. So that must not change.
    const hasTimes = text === "" ? !options.includes("no-times") : (end === "oldest" ? TIME_LINE : /^#\d/m).test(text);
    return (time) => [hasTimes ? `#${time}\n` : "", "\n"];
  },
  // bash takes no lock.
  guard: (path, action) => watchingWriters(path, (writersDone) => action((_, step) => step(writersDone))),
};
