import { fieldsIn, textOf } from "../../core/front_matter.ts";
import { asTime } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import { oneLine } from "../../core/text.ts";
import type { Facts } from "../events.ts";
import { sideText } from "../shared/side_files.ts";
import { typedText } from "./typed_text.ts";

/** Adds what workspace.yaml says. Until a title is generated, it holds the start of the first prompt in its place. */
export function readWorkspace(path: string, facts: Facts, firstPrompt: string): void {
  const fields = fieldsIn(sideText(path).split(/\r?\n/));
  const field = (key: string): string | undefined =>
    /^ *[[{]/.test(fields.get(key) ?? "") ? undefined : textOf(fields.get(key)) || undefined;
  const name = field("name") ?? field("summary");
  const isChosen = field("user_named") === "true";
  const isPrompt = firstPrompt.startsWith(promptStart(name?.replace(/(?:\.{3}|…)$/, "") ?? ""));
  const isBoilerplate = name !== undefined &&
    (typedText(name) !== name || name.startsWith("The user set this explicit"));
  facts.name = isChosen ? name : undefined;
  facts.title = isChosen || isPrompt || isBoilerplate ? undefined : name;
  facts.dir = portable(field("cwd") ?? "") || facts.dir;
  facts.branch = field("branch") ?? facts.branch;
  // An editor that hosts the agent names itself here.
  if (!(field("client_name") ?? "github/cli").startsWith("github/cli")) facts.headless = false;
  facts.began = asTime(field("created_at")) ?? facts.began;
}

/** Enough of a prompt to recognise it. */
export function promptStart(text: string): string {
  return oneLine(text).slice(0, 100);
}
