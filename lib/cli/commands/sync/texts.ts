import { asText } from "../../../core/json.ts";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import { oneLine, plural } from "../../../core/text.ts";
import { stemOf } from "../../../store/types.ts";
import { describeFilters, isEmpty } from "../../../sync/filters.ts";
import type { Host } from "../../../sync/hosts.ts";
import type { Flow, Preview, Transfer } from "../../../sync/preview.ts";
import { type Change, CHANGES, type Report } from "../../../sync/report.ts";
import { cleanLine } from "../../view/clean.ts";
import { formatSize } from "../../view/size.ts";
import { truncate } from "../../view/width.ts";

const TITLE_WIDTH = 52;
const WORDS: Record<Change, string> = {
  split: "split in two",
  new: "new",
  continued: "continued",
  deleted: "deleted",
  updated: "updated",
};

function sizeOf(sessions: Transfer[]): string {
  return formatSize(sessions.reduce((sum, { bytes }) => sum + bytes, 0));
}

export function consentText({ name, filters }: Host, { sessions, logs }: Flow): string {
  const accounts = Map.groupBy(
    sessions.filter(({ offer }) => !offer.isBare),
    ({ offer: { manifest } }) => `${manifest.tool}/${manifest.carried?.account}`,
  );
  const deletions = sessions.filter(({ change }) => change === "deleted").length;
  const items = [
    ...Array.from(accounts, ([account, each]) => `${plural(each.length, "session")} of ${account}, ${sizeOf(each)}`)
      .sort(),
    logs > 0 && plural(logs, "handoff log"),
    deletions > 0 && plural(deletions, "deletion"),
  ].filter(Boolean);
  return [
    `This goes to ${name}, exact and unmasked, with any secret in it:`,
    ...(items.length > 0 ? items : ["nothing yet"]).map((item) => `  - ${item}`),
    isEmpty(filters)
      ? "So will later sessions. To leave some out, add a filter such as --account default."
      : `So will later sessions that pass ${describeFilters(filters)}.`,
  ].map((line) => cleanLine(line)).join("\n");
}

export function previewText(label: string, { going, coming }: Preview): string {
  const lineOf = ({ change, offer: { manifest, marks } }: Transfer): string => {
    const title = marks.note?.[1] ?? manifest.name ??
      maskSecrets(manifest.title ?? asText(manifest.carried?.firstPrompt) ?? "");
    return cleanLine(`  ${change.padEnd(9)}  ${stemOf(manifest)}  ${truncate(oneLine(title), TITLE_WIDTH)}`).trimEnd();
  };
  const linesOf = (verb: string, { sessions, logs }: Flow): string[] => [
    `${label}: would ${verb} ${
      listed([
        sessions.length > 0 && `${plural(sessions.length, "session")} (${sizeOf(sessions)})`,
        logs > 0 && plural(logs, "handoff log"),
      ])
    }`,
    ...sessions.toSorted((a, b) => a.offer.manifest.updated - b.offer.manifest.updated).map(lineOf),
  ];
  return [...linesOf("receive", coming), ...linesOf("send", going)].join("\n");
}

function listed(items: (string | false)[]): string {
  return items.filter(Boolean).join(" and ") || "nothing";
}

function changesIn({ sessions, logs }: Report): string {
  const changes = CHANGES.filter((change) => sessions[change]);
  const total = changes.reduce((sum, change) => sum + sessions[change]!, 0);
  const kinds = changes.map((change) => `${sessions[change]} ${WORDS[change]}`).join(", ");
  return listed([total > 0 && `${plural(total, "session")} (${kinds})`, logs > 0 && plural(logs, "handoff log")]);
}

export function resultText(
  label: string,
  { here, there, bytes }: { here: Report; there: Report; bytes: number },
): string {
  const [received, sent] = [changesIn(here), changesIn(there)];
  const isIdle = received === sent && sent === listed([]);
  return [
    isIdle ? `${label}: up to date` : `${label}: received ${received}; sent ${sent}; ${formatSize(bytes)} in all`,
    ...here.notes.map((note) => cleanLine(`  ${note}`)),
    ...there.notes.filter((note) => !here.notes.includes(note)).map((note) => cleanLine(`  there: ${note}`)),
  ].join("\n");
}
