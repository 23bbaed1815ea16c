// What a command's text and result tell of the commits that it made, without asking git.

export interface CommitCommand {
  text: string;
  status: string;
  /** The ids that git announced, separated by spaces. */
  commits: string | null;
  errors: string | null;
}

export interface MadeCommit {
  /** Absent if git was told to be quiet, or its output went elsewhere. */
  id?: string;
  /** The subject as it is written in the command. */
  subject?: string;
  /** It replaces the commit before it. */
  amends: boolean;
  /** Git did not announce it, and a pipe or `||` would have hidden a failure. */
  isDoubtful?: boolean;
}

interface Invocation extends Omit<MadeCommit, "id"> {
  isSilent: boolean;
}

const HERE_DOCUMENT = /<<-?[ \t]*(["']?)(\w+)\1(.*)\n([^]*?)\n[ \t]*\2\b/g;
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\[^]/g;
/** Matches the placeholder of a quoted text. It uses NUL, which never occurs in the index. */
const PLACEHOLDER = /\0(\d+)\0/g;
const GIT_COMMIT = new RegExp(
  String.raw`(?:^|[;&|({\n]|\b(?:then|do|else|env|command|time) )[ \t]*(?:\w+=\S* +)*(?:[\w/]*/)?git` +
    String.raw`(?: +-[Cc] +\S+| +--[\w-]+(?:=\S+)?)* +commit(?![\w-])((?:>&|&>|[^;&|\n])*)(?=(\|*))`,
  "g",
);

/**
 * The commits that a command made, in order. One whose id git did not print counts only if the command succeeded and
 * was quiet or redirected.
 */
export function commitsMadeBy({ text, status, commits, errors }: CommitCommand): MadeCommit[] {
  const ids = commits?.split(" ") ?? [];
  const invocations = invocationsIn(text);
  const loud = invocations.filter(({ isSilent }) => !isSilent).length;
  let spareIds = ids.length - loud;
  const wentWell = status === "completed" && !/^(?:fatal|error):/m.test(errors ?? "");
  const made = invocations.flatMap(({ isSilent, ...commit }): MadeCommit[] => {
    const id = !isSilent || spareIds-- > 0 ? ids.shift() : undefined;
    if (id) return [{ ...commit, id, isDoubtful: false }];
    return isSilent && wentWell ? [commit] : [];
  });
  // Those that are left come from a loop, a cherry-pick or a revert.
  return [...made, ...ids.map((id) => ({ id, amends: false }))];
}

/** Each `git commit` in a command line. Quoted texts are set aside first, since they may mention one. */
function invocationsIn(command: string): Invocation[] {
  const texts: string[] = [];
  const setAside = (text: string): string => `\0${texts.push(text) - 1}\0`;
  const restored = (word: string): string => word.replace(PLACEHOLDER, (_, nth) => restored(texts[nth]));
  const bare = command.replace(HERE_DOCUMENT, (_, _quote, _name, rest, body) => `<<${setAside(body)}${rest}`)
    .replace(QUOTED, (escape, single, double) => {
      if (escape === "\\\n") return " ";
      return setAside(single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escape.slice(1));
    });
  return Array.from(bare.matchAll(GIT_COMMIT)).flatMap(([, words, bars]) => {
    if (/ (?:--dry-run|--help|-h)\b/.test(words)) return [];
    const message = /(?: -[a-z]*?m *| --message[= ]|<<<? *)([^\s)]+)/.exec(words)?.[1];
    return {
      subject: message && subjectOf(restored(message)),
      amends: / --amend\b/.test(words),
      isDoubtful: bars !== "",
      isSilent: bars === "|" || / (?:-[a-ln-z]*q|--quiet\b)|[^2]>(?!&)/.test(words),
    };
  });
}

/** The first line of a commit message. Undefined if it has a variable or substitution, whose value is unknown. */
function subjectOf(message: string): string | undefined {
  const [subject] = message.replace(/^\$\(\s*cat\s*<</, "").trim().split("\n");
  return /^\$|\$[({]/.test(subject) ? undefined : subject.trim() || undefined;
}

/** How many commits the command added. */
export function countNewCommits(command: CommitCommand): number {
  return commitsMadeBy(command).filter(({ amends }) => !amends).length;
}
