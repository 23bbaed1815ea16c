const READERS = new Set(
  ("cat cd cut date df diff du echo env fd file find grep head jq less ls nl printf ps pwd rg sleep sort stat tail " +
    "test tr tree true type uniq wc which whoami").split(" "),
);
const READING_FORMS = /^(?:sed -n\b|git (?:-C \S+ |--no-pager )*(?:status|diff|log|show|blame|ls-files|rev-parse)\b)/;
const WRITES = />|\s-(?:exec|delete)\b/;

/** True for a command that only looks at things, and so is rarely worth recalling. */
export function isLookAround(command: string): boolean {
  const bare = command.replace(/"(?:[^"\\]|\\[^])*"|'[^']*'|\\[^]|\d?>(?:&\d| ?\/dev\/null)/g, "_");
  const steps = bare.split(/[|;&\n]/).map((step) => step.trim()).filter((step) => step && !step.startsWith("#"));
  return !WRITES.test(bare) && steps.every((step) => READERS.has(step.split(/\s/)[0]) || READING_FORMS.test(step));
}
