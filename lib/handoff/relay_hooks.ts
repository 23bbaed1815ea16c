// A global hooks path hides every repository's own hooks, so each hook in ours hands over to the one that it hides.
import { namesIn, readText, removePath, writeAtomic } from "../files.ts";
import { dataDir } from "../paths.ts";
import { quotePosix } from "../quote.ts";
import { hookLine, HOOKS } from "./hook_files.ts";

const ALL_HOOKS = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg
  commit-msg post-commit pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive
  post-update reference-transaction push-to-checkout pre-auto-gc post-rewrite sendemail-validate post-index-change
  p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit`.split(/\s+/);

const HEADER = "#!/bin/sh\n# Written by xmarks log init --global. Runs the hook that git would run without it.\n";

/** Any push-to-checkout hook replaces what git would do, so the relay must do that itself. */
const UPDATE_CLEAN_WORKTREE = `cd "\${GIT_WORK_TREE:-..}" && unset GIT_DIR GIT_WORK_TREE || exit
base=$(git rev-parse -q --verify HEAD || git hash-object -t tree /dev/null)
git update-index -q --ignore-submodules --refresh && git diff-files --quiet --ignore-submodules -- &&
  git diff-index --quiet --cached --ignore-submodules "$base" -- && exec git read-tree -u -m "$1"
echo "the working directory has uncommitted changes" >&2
exit 1
`;

export function relayFolder(): string {
  return `${dataDir()}/git-hooks`;
}

/** `hidden` is the hooks path that was set before, if any. */
export function writeRelays(hidden: string | undefined): void {
  const findFolder = hidden
    ? `hooks=${quotePosix(hidden)}\n`
    : 'hooks=${GIT_DIR:-.git}/hooks\n[ -d "$hooks" ] || hooks=$(git rev-parse --git-common-dir 2>/dev/null)/hooks\n';
  for (const hook of ALL_HOOKS.filter(isOurs)) {
    const script = [
      HEADER,
      HOOKS.includes(hook) ? `${hookLine(hook, false)}export XMARKS_LOG_CALLED=1\n` : "",
      findFolder,
      `[ ! -x "$hooks/${hook}" ] || exec "$hooks/${hook}" "$@"\n`,
      hook === "push-to-checkout" ? UPDATE_CLEAN_WORKTREE : "",
    ];
    writeAtomic(`${relayFolder()}/${hook}`, script.join(""), 0o700);
  }
}

export function removeRelays(): void {
  for (const hook of ALL_HOOKS.filter(isOurs)) removePath(`${relayFolder()}/${hook}`);
  if (namesIn(relayFolder()).length === 0) removePath(relayFolder());
}

/** Other tools install their hooks wherever the hooks path points. */
function isOurs(hook: string): boolean {
  return readText(`${relayFolder()}/${hook}`)?.startsWith(HEADER) ?? true;
}
