import type { Agent } from "../agents/agent.ts";
import { canBeKept, loadAgent, retentionReader } from "../agents/registry.ts";
import { sideText } from "../agents/shared/side_files.ts";
import type { Session } from "../core/session.ts";
import type { Settings } from "../core/settings.ts";
import { DAY } from "../core/time.ts";
import type { Store } from "../store/store.ts";

/**
 * A session is kept when it ends. If its agent would delete it only after more days than this, it is kept once this
 * many are left.
 */
const AHEAD_DAYS = 90;
const SOON_DAYS = 7;

type Account = Pick<Session, "tool" | "home">;

/** Decides which sessions get a kept copy. It reads each home's retention once. */
export class KeepPolicy {
  readonly #retention = retentionReader();

  constructor(private readonly settings: Settings) {}

  /** How many days the agent keeps an idle session. */
  retentionDays(account: Account): number {
    return this.#retention(account).days;
  }

  /** Which sessions of this home are kept. If the user has chosen to let sessions expire, only starred ones are. */
  mode(account: Account): "all" | "starred" | "none" {
    if (!canBeKept(account.tool)) return "none";
    return this.settings.get("keep") ??
      (this.settings.isUnclear("keep") || this.#retention(account).deliberate ? "starred" : "all");
  }

  /** Whether the session should have a copy even without a star. */
  keepsUnstarred(session: Session): boolean {
    const { headless, prompts, unreadable, idleSince = Infinity } = session;
    return !headless && Boolean(prompts || unreadable) && this.mode(session) === "all" &&
      idleSince + (this.retentionDays(session) - AHEAD_DAYS) * DAY <= Date.now();
  }

  /** Whether the session's copy should be made, or brought up to date, now. */
  isDue(session: Session): boolean {
    const mode = session.transcript ? this.mode(session) : "none";
    return session.starred ? mode !== "none" : mode === "all" && (session.kept || this.keepsUnstarred(session));
  }
}

/** How many sessions the agents may delete within a week, in homes where no hook would keep them. */
export async function countExpiringSoon(store: Store): Promise<number> {
  const policy = new KeepPolicy(store.settings);
  const homes = await store.countUnkept((account) => {
    const days = policy.retentionDays(account);
    return days === Infinity || policy.mode(account) !== "all" ? undefined : Date.now() - (days - SOON_DAYS) * DAY;
  });
  let expiring = 0;
  for (const { tool, home, count } of homes) if (!hasOurHooks(await loadAgent(tool), home)) expiring += count;
  return expiring;
}

function hasOurHooks({ hooks, hasPlugin }: Agent, home: string): boolean {
  const isRegistered = hooks !== undefined &&
    (sideText(hooks.settingsFile(home)).includes("xmarks-hook") || hasPlugin?.(home));
  return Boolean(isRegistered) && !hooks?.disabledBy?.(home);
}
