// What a log is to list: its input, the draft's stubs, and the open items that it carries over or closes.
import { bulletsOf, describeStub, type Stub } from "./draft_format.ts";
import { comparable, emptySections, isSameText, type Item, itemOf, type Sections } from "./log_body.ts";
import type { LogInput } from "./log_input.ts";
import { type OpenItem, type Outlook, withoutRemark } from "./outlook.ts";
import { PENDING_SECTIONS, plainText, SECTIONS } from "./plain_text.ts";

export function sectionsOf(input: LogInput, stubs: Stub[]): Sections {
  const fromDraft: Partial<Record<keyof Sections, string[]>> = {
    done: stubs.flatMap(describeStub),
    decisions: stubs.flatMap((stub) => bulletsOf(stub, "decision")),
    files: stubs.flatMap((stub) => bulletsOf(stub, "files")).flatMap((list) => list.split(", "))
      .filter((path) => path !== "…" && !input.files?.some((given) => given.split(/[\s`:]+/).includes(path))),
  };
  const sections = emptySections();
  for (const name of SECTIONS) {
    const given = (input[name] ?? (name === "decisions" && input.decisions_summary || [])).map(givenItem);
    // Elsewhere a tick closes an item, but under `done` it adds nothing.
    const items = [
      ...given.map((item) => name === "done" ? { ...item, isClosed: false } : item),
      ...(fromDraft[name] ?? []).map((text) => ({ text: plainText(text), isClosed: false }))
        .filter(({ text }) => !given.some((item) => isSameText(item.text, text))),
    ];
    sections[name] = [
      ...new Map(items.filter(({ text }) => text).map((item) => [comparable(item.text), item])).values(),
    ];
  }
  return sections;
}

function givenItem(text: string): Item {
  return itemOf(plainText(text).replace(/^- /, ""));
}

export function isIn(items: Item[], text: string): boolean {
  return items.some((item) => isSameText(item.text, text));
}

/** Removes remarks such as "(from main)", which a model may copy from the brief along with a known item. */
export function withoutRemarks(input: LogInput, known: OpenItem[]): LogInput {
  const plain = (text: string): string => isIn(known, givenItem(withoutRemark(text)).text) ? withoutRemark(text) : text;
  return { ...input, ...Object.fromEntries(SECTIONS.map((name) => [name, input[name]?.map(plain)])) };
}

/**
 * Updates the open items in `sections`. Those now listed as done are closed, even inherited ones, and a new log carries
 * the branch's other items over. `closed` lists the items that the draft has already closed.
 */
export function settlePending(
  sections: Sections,
  outlook: Outlook,
  closed: string[],
  request: { input: LogInput; isAddition: boolean; isAutomatic?: boolean },
  isNew: boolean,
): void {
  const last = outlook.own.logs.at(-1);
  for (const name of PENDING_SECTIONS) {
    const open = outlook.items.filter(({ section }) => section === name);
    const listed = last?.sections[name].filter(({ isClosed }) => !isClosed) ?? [];
    const carries = isNew && (request.isAddition || !request.input[name]);
    for (const text of [...listed, ...open].map(({ text }) => plainText(text))) {
      if (isIn(sections[name], text)) continue;
      const isClosed = isIn(sections.done, text) || !open.some((item) => isSameText(plainText(item.text), text));
      if (isClosed || (carries && listed.some((item) => isSameText(plainText(item.text), text)))) {
        sections[name].push({ text, isClosed });
      }
    }
  }
  for (const text of closed) {
    // An item that the user closed stays closed, even if the session still had it on its own list.
    const relisted = request.isAutomatic ? PENDING_SECTIONS.flatMap((name) => sections[name]) : [];
    for (const item of relisted) item.isClosed ||= isSameText(item.text, text);
    // The draft does not say in which list an inherited item stood.
    for (const name of PENDING_SECTIONS.filter((name) => outlook.hasHad(name, text))) {
      if (!isIn(sections[name], text)) sections[name].push({ text, isClosed: true });
    }
  }
}
