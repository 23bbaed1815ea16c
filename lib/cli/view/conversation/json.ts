import type { JsonObject } from "../../../core/json.ts";
import type { Session } from "../../../core/session.ts";
import type { Step } from "../../../store/types.ts";
import { formatTime } from "../age.ts";
import { jsonLine } from "../clean.ts";
import { type ConversationView, failureLines } from "../conversation_view.ts";

/** A conversation as one JSON object per step. */
export function jsonView(session: Session): ConversationView {
  return {
    start: "",
    *step(step): Generator<string> {
      const line = jsonLine(stepJson(session, step));
      if (!step.detail) return yield line;
      // The detail may not fit in memory, so its string is written block by block.
      yield `${line.slice(0, -"}\n".length)},"${step.kind === "edit" ? "diff" : "output"}":"`;
      let separator = "";
      for (const block of step.detail) {
        yield jsonLine(separator + block).slice(1, -'"\n'.length);
        separator = "\n";
      }
      yield '"}\n';
    },
  };
}

function stepJson({ id, hash }: Session, step: Step): JsonObject {
  const { kind, by, time, text, form, undone, status, exitCode, background, commits } = step;
  const result = { status, exit_code: exitCode, background: !!background, commits: commits?.split(" ") ?? [] };
  return {
    ...{ session_id: id, hash, kind, by, ts: formatTime(time), text },
    ...kind === "command" ? result : {},
    form: form ?? undefined,
    undone: undone ? true : undefined,
    errors: failureLines(step),
  };
}
