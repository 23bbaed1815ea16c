export interface Skill {
  /** Its folder's name. It starts with `xmarks-`. */
  name: string;
  /** The whole SKILL.md. */
  text: string;
}

/** `program` is how the agent's shell can run xmarks: a word that is ready for a command line. */
export function skills(_program: string): Skill[] {
  return [];
}
