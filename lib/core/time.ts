export const MINUTE: number = 60_000;
export const HOUR: number = 60 * MINUTE;
export const DAY: number = 24 * HOUR;

export const WEEKDAYS: string[] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

export function twoDigits(value: number): string {
  return String(value).padStart(2, "0");
}

/** `YYYY-MM-DD HH:MM` in local time, as the stored rows have it. */
export function formatLocal(time: number): string {
  const date = new Date(time);
  const day = `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
  return `${day} ${twoDigits(date.getHours())}:${twoDigits(date.getMinutes())}`;
}

/** Reads `YYYY-MM-DD`, optionally with a time (local unless it names a zone). */
export function parseDate(text: string): number | undefined {
  const parts = /^(\d{4}-\d\d-(\d\d))(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/.exec(text.trim());
  // `Date` would turn February 30 into March 2.
  if (!parts || new Date(parts[1]).getUTCDate() !== Number(parts[2])) return undefined;
  const time = Date.parse(`${parts[1]}T${parts[3] ?? "00:00"}${parts[4] ?? ""}`);
  return Number.isNaN(time) ? undefined : time;
}

/** RFC 3339 in whole seconds. The audit log and jobs.jsonl share it, so that their records sort together. */
export function formatSeconds(time: number): string {
  return new Date(time).toJSON()?.replace(/\.\d+Z$/, "Z");
}

/** Tells time zones apart, by their offsets in winter and in summer. */
export function zoneOffsets(): string {
  return String([0, 6].map((month) => new Date(2026, month).getTimezoneOffset()));
}
