import { UsageError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import { nameOfKey, sessionKey } from "../../core/session.ts";
import type { Slice } from "../../core/usage.ts";
import { dayOf, type Group, type Grouping, GROUPINGS, groupOf, groupsOf, isPeriod } from "../../report/groups.ts";
import { PriceList } from "../../report/prices.ts";
import type { Store } from "../../store/store.ts";
import type { Filter } from "../../store/types.ts";
import { Usage } from "../../store/usage.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { filterFlagsWith, lastRows, TRACE_FLAGS } from "../filters.ts";
import { cleanLine } from "../view/clean.ts";
import { type Overview, overviewText } from "../view/stats/overview.ts";
import { statsTable } from "../view/stats/table.ts";
import { footer } from "../view/table.ts";
import { isOnTerminal, page, printJson, tell } from "../view/terminal.ts";
import { totalsJson } from "../view/usage_view.ts";
import { filterWithWords } from "../word_filter.ts";

const SESSIONS_SHOWN = 20;

export const command: Command = {
  operands: "[WORD…]",
  maxWords: Infinity,
  about: "Count sessions, prompts, commands, commits, active time and tokens, of all time unless you filter. " +
    "Words choose sessions as in xl. With prices in config.jsonc, it also shows costs.",
  flags: [
    { name: "by", value: "WHAT", complete: GROUPINGS, help: `a row for each ${GROUPINGS.join(", ")}` },
    { name: "all", short: "a", help: `with --by session, show all instead of the ${SESSIONS_SHOWN} most active` },
    ...TRACE_FLAGS,
    ...filterFlagsWith({
      headless: "changes nothing: scripted runs always count",
      limit: "only the last N days, weeks or months, or else the N most active",
    }),
  ],
  async run(args, store) {
    const by = GROUPINGS.find((name) => name === args.text("by"));
    if (args.has("by") && !by) throw new UsageError(`--by takes ${GROUPINGS.join(", ")}; not "${args.text("by")}"`);
    if (args.has("limit") && !by) throw new UsageError("--limit needs --by, which gives the rows");
    const filter = await filterWithWords(args, store);
    const slices = await store.part(Usage).slices(filter);
    const configured = store.settings.get("prices");
    const prices = configured && new PriceList(configured);

    if (!by && args.has("json")) return printJson([groupJson(groupOf("total", slices, prices))], false);
    if (slices.length === 0 && !args.has("json")) return tell("xmarks stats: no session matches");
    if (by) return await showGroups(args, store, slices, by, prices);
    const overview = await overviewOf(store, slices, filter, prices);
    const hint = isOnTerminal() && `more with --by ${GROUPINGS.join(", ")}`;
    await page(overviewText(overview) + footer([priceRemark(overview.total) || hint]));
  },
};

async function showGroups(args: Args, store: Store, slices: Slice[], by: Grouping, prices?: PriceList): Promise<void> {
  const all = await groupsOf(store, slices, by, prices);
  const isCapped = by === "session" && !args.has("all") && !args.has("json");
  const limit = args.count("limit") ?? (isCapped ? SESSIONS_SHOWN : undefined);
  const groups = isPeriod(by) ? lastRows(all, limit) : all.slice(0, limit);
  if (args.has("reverse")) groups.reverse();
  if (args.has("json")) return printJson(groups.map((group) => groupJson(group, by)), false);

  const keys = groups.map(({ key }) => key);
  const sessions = by === "session" ? await store.sessions({ keys, withUnlisted: true }) : undefined;
  const total = groupOf("total", slices, prices);
  const table = statsTable(groups, total, by, sessions && new Map(sessions.map((each) => [sessionKey(each), each])));
  const wayOut = args.has("limit") ? "" : " (-a for all)";
  const capNote = groups.length < all.length &&
    `showing ${groups.length} of ${all.length}${wayOut}; the total is of all`;
  await page(table + footer([capNote, priceRemark(total)]));
}

async function overviewOf(store: Store, slices: Slice[], filter: Filter, prices?: PriceList): Promise<Overview> {
  const { since, until = Infinity } = filter;
  const range = { first: since === undefined ? undefined : dayOf(since), last: dayOf(Math.min(until, Date.now())) };
  const rankings: Overview["rankings"] = [];
  for (const by of isOnTerminal() ? ["project", "model", "agent"] as const : []) {
    rankings.push([by, await groupsOf(store, slices, by)]);
  }
  return { total: groupOf("total", slices, prices), days: await groupsOf(store, slices, "day"), rankings, range };
}

function groupJson({ key, totals, cost }: Group, by?: Grouping): JsonObject {
  const json = totalsJson(by === "session" ? nameOfKey(key).id : key || null, totals);
  if (cost) json.cost = cost.amount === null || cost.unpriced.length > 0 ? null : Number(cost.amount.toFixed(6));
  return json;
}

function priceRemark({ cost }: Group): string | false {
  const models = cost?.unpriced.map((model) => cleanLine(model) || "an unknown model").sort() ?? [];
  return models.length > 0 && `prices are missing for ${models.join(", ")}`;
}
