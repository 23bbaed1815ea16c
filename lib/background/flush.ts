import type { Session } from "../index/sessions.ts";

export function flushEndedSession(_session: Session): Promise<void> {
  return Promise.resolve();
}

export function flushCrashedSessions(_starting: string): Promise<void> {
  return Promise.resolve();
}
