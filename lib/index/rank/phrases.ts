// A quoted phrase must match exactly, with its punctuation and stop words, so it is searched for in the text itself.
import { runsXmarks } from "../../core/own_commands.ts";
import { literalPattern } from "../../core/pattern.ts";
import { isAscii } from "../../core/text.ts";
import type { Index } from "../db/database.ts";
import { FILE_OF_EVENT } from "../db/schema.ts";
import { type Filter, isOwn, Where, whereText, whereTime } from "../query/where.ts";
import type { BlockText } from "../words/blocks.ts";
import { RANKED_PLACES, type RankedPlace } from "../words/schema.ts";
import type { Spot } from "./excerpts.ts";
import type { Reach } from "./text_match.ts";

export interface PhraseSearch extends Filter {
  places: readonly RankedPlace[];
  asker?: Reach["asker"];
  hides?: (commands: string[]) => boolean[];
}

/** Maps the key of each session that contains the folded phrase to where it occurs, in the order of `search.places`. */
export function spotsOfPhrase(words: Index, index: Index, phrase: string, search: PhraseSearch): Map<string, Spot[]> {
  const found = search.places.flatMap((place) =>
    place === "notes" || place === "logs" ? inTexts(words, phrase, place) : inEvents(index, phrase, place, search)
  );
  return Map.groupBy(found.filter(({ key, block }) => !block || key !== search.asker?.key), ({ key }) => key);
}

function inEvents(index: Index, phrase: string, place: RankedPlace, search: PhraseSearch): (Spot & { key: string })[] {
  const pattern = literalPattern([phrase]);
  const table = place === "output" ? "commands" : place as "prompts" | "replies" | "commands" | "edits";
  const where = new Where();
  if (place !== "output") whereText(where, index, table, pattern);
  else if (isAscii(phrase)) where.and("instr(lower(e.errors), ?)", phrase);
  else where.and("e.errors IS NOT NULL");
  whereTime(where.and(isOwn(table)), search, "e.time");
  if (search.asker) where.and("f.session IS NOT ? OR e.time < ?", search.asker.key, search.asker.since);
  const columns = table === "commands" ? "coalesce(e.reported_for, f.session), e.text, e.errors" : "f.session";
  let rows = index.json<[id: number, key: string, command: string, errors: string][]>(
    `SELECT json_group_array(json_array(e.id, ${columns})) FROM ${table} e ${FILE_OF_EVENT} WHERE ${where}`,
    ...where.values,
  );
  if (table === "commands") {
    const hidden = search.hides?.(rows.map((row) => row[2]));
    rows = rows.filter((row, at) => !hidden?.[at] && !runsXmarks(row[2]));
  }
  return rows.filter((row) => place !== "output" || pattern.test([row[3]])[0])
    .map((row) => ({ key: row[1], place, source: row[0], offset: 0, phrase }));
}

function inTexts(words: Index, phrase: string, place: RankedPlace): (Spot & { key: string })[] {
  const pattern = literalPattern([phrase]);
  const blocks = words.json<{ key: string; name: string; texts: string }[]>(
    `SELECT json_group_array(json_object('key', key, 'name', name, 'texts', texts))
     FROM blocks b CROSS JOIN owners o ON o.id = b.owner WHERE texts ->> '$[0][1]' = ?`,
    RANKED_PLACES.indexOf(place),
  );
  return blocks.flatMap((block) =>
    (JSON.parse(block.texts) as BlockText[]).filter((text) => pattern.test([text[3]])[0])
      .map(([source]) => ({ key: block.key, place, source, block, offset: 0, phrase }))
  );
}
