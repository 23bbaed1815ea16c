import { assert, assertEquals } from "@std/assert";
import { keepPass } from "../support/archive.ts";
import { Random } from "../support/random.ts";
import { parseLines, Sandbox } from "../support/sandbox.ts";
import { claudeSession, codexSession } from "../support/sessions.ts";
import { editRows, listed, machines, resumed, sync } from "../support/sync.ts";

const STEPS = 50;
/** A history starts hundreds of processes, so it counts as this many rounds. */
const ROUNDS_PER_HISTORY = 200;

/** Does random things in three homes, and notes what must come of them. */
class History {
  readonly homes;
  readonly steps: string[] = [];
  /** Every prompt and note, with the id of the session that it went into. */
  readonly said = new Map<string, string>();
  readonly notes = new Map<string, string>();
  /** The value that each session's star, note or tag was given last. */
  readonly marks = new Map<string, Record<string, unknown>>();
  readonly deleted = new Set<string>();
  /** Marked on one machine after it was deleted on another, which may rescue it. */
  readonly contested = new Set<string>();
  #count = 0;
  #time = Date.now() - 3_600_000;

  constructor(readonly random: Random, box: Sandbox) {
    this.homes = machines(box);
  }

  #word(kind: string) {
    return `${kind}-${this.#count++}-end`;
  }

  #say(session: { id: string; prompt(text: string): unknown; reply(text: string): unknown }) {
    const text = this.#word("said");
    session.prompt(text);
    session.reply(`reply to ${text}`);
    this.said.set(text, session.id);
  }

  #mark(id: string, values: Record<string, unknown>) {
    if (this.deleted.has(id)) this.contested.add(id);
    this.marks.set(id, { ...this.marks.get(id), ...values });
  }

  async step() {
    const { random } = this;
    const [name, box] = random.pick(Object.entries(this.homes));
    const row = random.pick(await listed(box));
    const weighted = [
      "begin",
      "go on",
      "go on",
      "go on",
      "go on",
      "reopen",
      "note",
      "star",
      "tag",
      "edit",
      "keep",
      "forget",
    ];
    const action = random.below(3) === 0
      ? "sync"
      : !row
      ? "begin"
      : random.below(25) === 0
      ? "delete"
      : random.pick(weighted);
    const id = row?.session_id;
    this.steps.push(`${name}: ${action} ${action === "sync" || action === "begin" ? "" : id}`);
    // The clocks of the machines disagree by minutes.
    const time = (this.#time += 10_000) + random.below(600) * 1000;
    switch (action) {
      case "begin": {
        const hex = random.many(32, () => random.below(16).toString(16)).join("");
        const id = hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
        return this.#say(random.pick([claudeSession, codexSession])(box, { id, time: this.#time - 600_000 }));
      }
      case "go on":
        return this.#say(await resumed(box, id, time));
      case "reopen":
        return (await resumed(box, id, time)).raw({ type: "mode", opened: this.#word("at") });
      case "note": {
        const note = this.#word("note");
        this.notes.set(note, id);
        this.#mark(id, { note, ...!row.starred && { starred: true } });
        return await box.ok(["xs", id, note]);
      }
      case "star":
        this.#mark(id, { starred: !row.starred, ...row.starred && row.note && { note: null } });
        return await box.ok(["xs", id]);
      case "tag": {
        const tag = random.pick(["x", "y"]);
        const has = row.tags.includes(tag);
        this.#mark(id, { [tag]: !has, ...!has && !row.starred && { starred: true } });
        return await box.ok(["xs", id, has ? "--untag" : "--tag", tag]);
      }
      case "edit": {
        const tag = this.#word("tag");
        if (!box.rows().some(({ session_id }) => session_id === id)) return;
        this.#mark(id, { [tag]: true });
        return editRows(box, (each) => each.session_id === id ? { ...each, tags: [...row.tags, tag] } : each);
      }
      case "keep":
        return await keepPass(box);
      case "forget":
        return box.exists(".cache") && box.remove(".cache");
      case "delete":
        this.deleted.add(id);
        return await box.ok(["xd", "-y", id]);
      default: {
        const args = [
          random.pick(Object.keys(this.homes).filter((other) => other !== name)),
          ...random.pick([[], [], ["--pull"], ["--push"]]),
        ];
        this.steps.push(`  ${args.join(" ")}: ${await sync(box, ...args)}`);
      }
    }
  }

  /** Two of the machines meet only through the third. */
  async converge() {
    const middle = this.random.pick(Object.keys(this.homes));
    const ends = Object.entries(this.homes).filter(([name]) => name !== middle).map(([, box]) => box);
    for (const box of [...ends, ends[0]]) this.steps.push(`at last: ${await sync(box, middle)}`);
    for (const box of ends) assertEquals(await sync(box, middle), `${middle}: up to date\n`);
  }

  async check() {
    const [first, ...others] = await Promise.all(
      Object.values(this.homes).map(async (box) => {
        // Which of two branches counts the turns that only they share depends on the order in which they came.
        const rows = (await listed(box)).map((row) => ({ ...row, prompts: undefined, title: undefined }));
        const conversations: Record<string, string[]> = {};
        for (const { session_id } of rows) {
          conversations[session_id] = box.read((await resumed(box, session_id)).path).match(/(?<=")said-\d+-end/g)!;
        }
        const searchable = await box.run(["xf", "--json", "-E", "said-"]);
        assertEquals(parseLines(searchable.stdout).length, rows.length);
        return { rows, conversations };
      }),
    );
    for (const other of others) assertEquals(other, first);

    const { conversations } = first;
    const rows = first.rows.filter(({ session_id }) => !this.contested.has(session_id));
    const all = Object.values(conversations);
    assertEquals(new Set(all.map(String)).size, all.length, "two sessions are the same");
    // A split gives a session's words another id, under which they may have been deleted.
    const families = new Set([...this.deleted].map((id) => id.slice(8, -8)));
    for (const [text, id] of this.said) {
      assert(all.flat().includes(text) || families.has(id.slice(8, -8)), `${text} is lost`);
    }
    assertEquals(rows.filter(({ session_id }) => this.deleted.has(session_id)), []);
    for (const { session_id, starred, note, earlier_notes, tags } of rows) {
      const notes = [...this.notes].filter(([, id]) => id === session_id).map(([text]) => text);
      assertEquals([...earlier_notes, ...note ? [note] : []].sort(), notes.sort());
      for (const [mark, value] of Object.entries(this.marks.get(session_id) ?? {})) {
        assertEquals(
          { starred, note }[mark] ?? (mark === "note" ? null : tags.includes(mark)),
          value,
          `${mark} of ${session_id}`,
        );
      }
    }
  }
}

Deno.test("random changes and syncs among three homes converge, and lose nothing", async () => {
  const [seed, rounds] = [Number(Deno.env.get("FUZZ_SEED") ?? 1), Number(Deno.env.get("FUZZ_ROUNDS") ?? 200)];
  for (let nth = 0; nth < rounds / ROUNDS_PER_HISTORY; nth++) {
    const box = new Sandbox();
    const history = new History(new Random(seed + nth), box);
    try {
      for (let step = 0; step < STEPS; step++) await history.step();
      await history.converge();
      await history.check();
    } catch (error) {
      console.error(`FUZZ_SEED=${seed + nth} did this:\n${history.steps.join("\n")}`);
      throw error;
    } finally {
      await box.dispose();
    }
  }
});
