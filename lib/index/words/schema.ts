// The word index, which ranked search uses. It is a file of its own, so that no other command waits for it.
// docs/architecture.md explains blocks, passages and batches.

/** Raise this when the schema changes, or how text is cut into words. */
export const WORDS_VERSION: number = 6;

/** The last so many bits of a word's position are its place in its passage, and the others the passage's number. */
export const PLACE_BITS: number = 5;
export const PASSAGE_WORDS: number = 1 << PLACE_BITS;

/** A passage is scored together with this many on each side. As many empty ones keep blocks apart. */
export const NEIGHBOURS: number = 5;

/** A row of `postings` has the id of its batch times this, plus its own number. */
export const ROWS_PER_BATCH: number = 2 ** 24;

/** Where a passage comes from. `notes` are a session's titles, notes, tags, directory and branch. */
export const RANKED_PLACES = ["prompts", "replies", "commands", "edits", "output", "notes", "logs"] as const;
export type RankedPlace = typeof RANKED_PLACES[number];

/** The start of a transcript's first prompt. */
export const OPENING: number = 8;
/** A part of a message that is full of numbers, as a log or a stack trace is. */
export const PASTED: number = 16;

/** What a batch holds for each of its passages. Each is a column, so that a search reads only those that it needs. */
export interface PassageColumns {
  /** How many words it has. 0 for the gap between two blocks. */
  lengths: Uint8Array;
  /** Its number in `RANKED_PLACES`, plus `OPENING` and `PASTED` where they apply. */
  places: Uint8Array;
  /** The same for passages that have the same words. */
  digests: Uint16Array;
  /** In seconds. */
  times: Uint32Array;
}

export const COLUMN_TYPES = {
  lengths: Uint8Array,
  places: Uint8Array,
  digests: Uint16Array,
  times: Uint32Array,
} as const;

/** A block's `origins` have two doubles for each passage: the `source` of its text, and where in that text it starts. */
export const ORIGIN_BYTES: number = 16;

export const WORDS_SCHEMA: string = `
  CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
  CREATE TABLE owners (id INTEGER PRIMARY KEY, key TEXT UNIQUE, revision INTEGER, stand_in TEXT);
  CREATE TABLE blocks (
    owner INTEGER, name TEXT, signature TEXT, first_event INTEGER, bytes INTEGER,
    batch INTEGER, first_passage INTEGER, passages INTEGER, words INTEGER, texts TEXT, origins BLOB, UNIQUE (owner, name)
  );
  CREATE INDEX blocks_placed ON blocks (batch, first_passage, passages, owner, words);
  CREATE TABLE batches (id INTEGER PRIMARY KEY, passages INTEGER, bytes INTEGER, has_dead INTEGER);
  CREATE TABLE layout (id INTEGER PRIMARY KEY, facts TEXT, owner_words BLOB, ranges BLOB);
  CREATE TABLE passages (batch INTEGER, name TEXT, content BLOB, UNIQUE (name, batch));
  CREATE TABLE postings (id INTEGER PRIMARY KEY, word TEXT, positions BLOB);
  CREATE INDEX vocabulary ON postings (word);
`;
