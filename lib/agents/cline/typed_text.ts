/** What Cline sends in the user's name, marked up just like a prompt. */
const NOT_TYPED =
  /^(?:\[TASK RESUMPTION\]|System-delivered teammate |The user approved switching to act mode\. Continue)/;
const PROMPT_START = /^\s*<user_input mode="(\w+)">/;
const TEAM_REQUEST = /^spawn a team of agents for the following task:/;

/** `plan`, `act` or `yolo` for a prompt, and undefined for a text that is not marked as one. */
export function modeOf(text: string): string | undefined {
  return PROMPT_START.exec(text)?.[1];
}

export function withoutMarkup(text: string): string {
  return text.replace(PROMPT_START, "").replace(/<\/user_input>\s*$/, "")
    .replace(/^\s*<mode_notice>[^<]*<\/mode_notice>/, "").trim();
}

/** The words of a prompt as the user typed them. Empty if Cline wrote it. */
export function typedText(text: string): string {
  const typed = withoutMarkup(text)
    .replace(
      /<user_command slash="([^"]+)">([^]*?)<\/user_command>/g,
      (_, name, body) => name === "team" ? body : `/${name}`,
    )
    .replace(TEAM_REQUEST, "/team");
  return NOT_TYPED.test(typed) ? "" : typed;
}
