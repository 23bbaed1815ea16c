// The output of `xf --json`.
import type { JsonObject } from "../../../core/json.ts";
import type { Pattern } from "../../../core/pattern.ts";
import { type Session, sessionKey } from "../../../core/session.ts";
import type { LogHit } from "../../../handoff/search.ts";
import type { Store } from "../../../store/store.ts";
import type { Hit, Match } from "../../../store/types.ts";
import { formatTime } from "../../view/age.ts";
import { jsonLine } from "../../view/clean.ts";
import { passageLine } from "../../view/match_view.ts";
import { sessionJson } from "../../view/session_view.ts";
import { snippet } from "../../view/snippet.ts";

const JSON_MATCH_WIDTH = 200;

/** The fields that `xf --json` has beside those of its session. A log whose session is unknown stands in for it. */
function hitJson(store: Store, session: Session, hit: JsonObject): JsonObject {
  const nobody = { session_id: null, hash: null, tool: null, account: null };
  return Object.assign(sessionJson(store, session), hit, session.tool === "log" ? nobody : {});
}

function matchJson(store: Store, { session, score, passages, hits }: Match, isLong: boolean): JsonObject {
  const [best] = passages;
  return hitJson(store, session, {
    match: best ? passageLine(best, JSON_MATCH_WIDTH) : null,
    matches: hits,
    matched_at: formatTime(best?.time || session.updated),
    log: best?.log,
    score: Number(score.toPrecision(4)),
    place: best?.place ?? null,
    ...isLong && {
      passages: passages.map(({ place, time, text, undone = false }) => ({
        place,
        ts: formatTime(time),
        text,
        undone,
      })),
    },
  });
}

export async function hitsJson(store: Store, hits: (Hit | LogHit)[], pattern: Pattern): Promise<string> {
  const sessions = await store.sessions({ keys: hits.map(({ session }) => sessionKey(session)), withUnlisted: true });
  const byKey = new Map(sessions.map((session) => [sessionKey(session), session]));
  return hits.map((hit) => {
    const { session, log } = "log" in hit ? hit : { session: byKey.get(sessionKey(hit.session))!, log: undefined };
    const match = snippet(hit.text, pattern, JSON_MATCH_WIDTH);
    return jsonLine(hitJson(store, session, { match, matches: hit.count, matched_at: formatTime(hit.time), log }));
  }).join("");
}

export function matchesJson(store: Store, matches: Match[], isLong: boolean): string {
  return matches.map((match) => jsonLine(matchJson(store, match, isLong))).join("");
}
