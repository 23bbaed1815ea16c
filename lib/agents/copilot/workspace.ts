import { parse } from "@std/yaml/parse";
import { asObject, asText, asTime } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import { oneLine } from "../../core/text.ts";
import type { Facts } from "../events.ts";
import { sideText } from "../shared/side_files.ts";

/** Adds what workspace.yaml says. Until a title is generated, it holds the start of the first prompt in its place. */
export function readWorkspace(path: string, facts: Facts, firstPrompt: string): void {
  let fields;
  try {
    // With this schema every value is text, so a name such as 007 stays as it is.
    fields = asObject(parse(sideText(path), { schema: "failsafe" }));
  } catch {
    return;
  }
  const name = asText(fields.name) ?? asText(fields.summary);
  const isChosen = fields.user_named === "true";
  const isPrompt = firstPrompt.startsWith(promptStart(name?.replace(/(?:\.{3}|…)$/, "") ?? ""));
  facts.name = isChosen ? name : undefined;
  facts.title = isChosen || isPrompt ? undefined : name;
  facts.dir = portable(asText(fields.cwd) ?? "") || facts.dir;
  facts.branch = asText(fields.branch) ?? facts.branch;
  facts.began = asTime(fields.created_at) ?? facts.began;
}

/** Enough of a prompt to recognise it. */
export function promptStart(text: string): string {
  return oneLine(text).slice(0, 100);
}
