import { UsageError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { isSameTag } from "../marks/rows.ts";
import type { Store } from "../store/store.ts";
import type { Args } from "./args.ts";

/** The tags that a flag gives, repeated or separated by commas. One that is in use keeps its spelling. */
export async function typedTags(args: Args, flag: string, store: Store): Promise<string[]> {
  if (!args.has(flag)) return [];
  const inUse = await store.tags();
  return args.texts(flag).flatMap((value) => {
    // Lists show a tag as `#name`, so people type it that way too.
    const tags = value.split(",").map((tag) => oneLine(tag).replace(/^#(?=.)/, "").normalize()).filter(Boolean);
    if (tags.length === 0 || tags[0].startsWith("-")) throw new UsageError(`--${flag} takes a name, not "${value}"`);
    return tags.map((tag) => inUse.includes(tag) ? tag : inUse.find((used) => isSameTag(used, tag)) ?? tag);
  });
}
