import { assertEquals, assertMatch, assertThrows } from "@std/assert";
import { parsePeriod, requirePeriod } from "../lib/core/dates/period.ts";
import { DAY, formatLocal, HOUR, MINUTE } from "../lib/core/time.ts";
import { test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

/** A Wednesday. */
const NOW = new Date(2027, 0, 6, 15, 0).getTime();

function spanOf(text: string, range?: { start?: number }) {
  const { first, last } = requirePeriod(text, NOW, range);
  return `${formatLocal(first)} to ${formatLocal(last)}`.replace(/ 00:00 to (.*) 23:59/, " to $1")
    .replace(/^(.*) to \1$/, "$1");
}

Deno.test("ages are read in all their spellings", () => {
  const ages: [number, string[]][] = [
    [0, ["now", "0d"]],
    [30 * MINUTE, ["half an hour ago", "1800s"]],
    [HOUR, ["an hour ago", "last hour"]],
    [90 * MINUTE, ["90m", "90min", "1h30m", "1H30M", "1.5h", "1 hour and 30 minutes ago", "1 hr, 30 mins"]],
    [3 * DAY, ["3d", "3D", "3 days", " 3  days ago", "three days ago", "last 3 days", "in the past 3 days", "-3d"]],
    [7 * DAY, ["1week", "a week ago", "past week"]],
    [14 * DAY, ["2w", "2.weeks.ago", "a couple of weeks ago", "a fortnight ago"]],
    [395 * DAY, ["1 year, 1 month ago", "1y1mo"]],
  ];
  for (const [age, texts] of ages) {
    for (const text of texts) assertEquals(parsePeriod(text, NOW), { first: NOW - age, last: NOW - age }, text);
  }
});

Deno.test("days, weeks, months and years count whole, and a name means the latest that has begun", () => {
  const spans = {
    "2027-01-06": ["today", "wednesday", "this wed", "Jan 6", "6th"],
    "2027-01-05": ["Yesterday", "tues", "last tuesday"],
    "2027-01-04": ["monday", "on Mon", "the day before yesterday"],
    "2027-01-01": ["friday", "last friday", "last.friday", "friday last week", "last week friday", "1/1"],
    "2027-01-08": ["this friday"],
    "2026-12-30": ["last wednesday", "the 30th", "12/30", "30/12/2026", "12-30-2026", "30.12."],
    "2026-12-01": [
      ...["Dec 1", "dec. 1", "1 December 2026", "December 1st, 2026", "the 1st of december", "1-Dec-2026", "1dec"],
      ...["2026-12-01", "2026/12/01", "2026.12.1", "20261201", "1.12.2026", "Tue, 1 Dec 2026", "tuesday dec 1"],
    ],
    "2026-01-07": ["Jan 7"],
    "2024-02-29": ["feb 29"],
    "2027-01-04 to 2027-01-10": ["this week", "2027-W01"],
    "2026-12-28 to 2027-01-03": ["last week", "previous week"],
    "2027-01-02 to 2027-01-03": ["last weekend", "the weekend"],
    "2027-01-01 to 2027-01-31": ["this month", "january"],
    "2026-01-01 to 2026-01-31": ["last january"],
    "2026-12-01 to 2026-12-31": ["last month", "2026-12", "12/2026", "in December", "dec 2026", "last december"],
    "2026-10-01 to 2026-12-31": ["last quarter", "Q4", "q4 2026", "2026-Q4"],
    "2026-01-01 to 2026-12-31": ["last year", "2026"],
    "2027-01-06 09:30": ["9:30", "9:30am", "9.30 a.m.", "today at 09:30:15", "9:30 today"],
    "2027-01-05 17:00": ["5pm", "yesterday 5 PM", "tuesday 17:00"],
    "2027-01-06 12:00": ["noon", "12pm"],
    "2027-01-06 00:00": ["midnight", "12am"],
    "2027-01-03 09:00": ["3 days ago at 9am"],
    "2026-12-01 09:30": ["2026-12-01 9:30", "2026-12-01T09:30", "Dec 1 at 9:30"],
    "2027-01-06 00:00 to 2027-01-06 11:59": ["this morning"],
    "2027-01-05 18:00 to 2027-01-06 05:59": ["last night"],
  };
  for (const [span, texts] of Object.entries(spans)) for (const text of texts) assertEquals(spanOf(text), span, text);
});

Deno.test("the dates that git, date and --json print keep their zones", () => {
  const texts = [
    ...["2026-12-01 14:30:00 +0100", "2026-12-01T14:30:00+01:00", "2026-12-01T13:30:00.000Z", "2026-12-01 8:30 EST"],
    ...["Tue Dec 1 14:30:00 2026 +0100", "Tue, 1 Dec 2026 08:00:00 -0530", "Tue Dec  1 13:30:00 UTC 2026"],
    ...["@1796131800", "1796131800 +0100", "2026-12-01 15:30 GMT+2"],
  ];
  for (const text of texts) assertEquals(parsePeriod(text, NOW)?.first, Date.UTC(2026, 11, 1, 13, 30), text);
});

Deno.test("the end of a range comes after its start", () => {
  assertEquals(spanOf("friday", { start: requirePeriod("monday", NOW).first }), "2027-01-08");
  assertEquals(spanOf("5pm", { start: requirePeriod("9am", NOW).first }), "2027-01-06 17:00");
  assertEquals(spanOf("11pm", { start: requirePeriod("10pm", NOW).first }), "2027-01-05 23:00");
  assertEquals([spanOf("5pm", {}), spanOf("friday", {})], ["2027-01-06 17:00", "2027-01-01"]);
});

Deno.test("an ambiguous or impossible date is refused with the reason", () => {
  const reasons = {
    "03/04/2026": 'write "Mar 4 2026" or "Apr 3 2026"',
    "3M": "write 3min or 3mo",
    "2026-02-29": "Feb 2026 has no day 29",
    "april 31": "Apr has no day 31",
    "2026-13": "month 13",
    "25:00": "the time 25:00",
    "13pm": "the time 13pm",
    "Mon, 1 Dec 2026": "weekday",
  };
  for (const [text, reason] of Object.entries(reasons)) assertThrows(() => requirePeriod(text, NOW), Error, reason);
  const others = ["", "3", "week", "the", "3 bananas", "dec 1 2", "last week 9am", "1/2/26", "constructor", "ago"];
  for (const text of others) assertEquals(parsePeriod(text, NOW), undefined, text);
});

test("xl keeps the sessions that were active in the range, by the local clock", async (box) => {
  const long = claudeSession(box, { time: Date.parse("2026-03-07T20:00Z") }).prompt("long");
  for (const time of ["2026-03-09T03:30Z", "2026-03-20T20:00Z"]) {
    long.time = Date.parse(time);
    long.prompt("go on");
  }
  claudeSession(box, { time: Date.parse("2026-03-09T04:30Z") }).prompt("short");
  const titles = async (since: string, until = since) =>
    (await box.json(["xl", "--since", since, "--until", until], { env: { TZ: "America/New_York" } }))
      .map(({ title }) => title);
  // There, March 8 has 23 hours.
  assertEquals(await titles("8 March 2026"), ["long"]);
  assertEquals(await titles("Mar 9, 2026"), ["short"]);
  assertEquals(await titles("2026-03-10", "2026-03-19"), []);
  assertEquals(await titles("march 2026"), ["short", "long"]);
  const reversed = await box.run(["xl", "--since", "today", "--until", "last week"]);
  assertEquals(reversed.code, 2);
  assertMatch(reversed.stderr, /--since .* is after --until/);
});
