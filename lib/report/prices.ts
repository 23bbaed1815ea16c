import type { Price } from "../core/settings.ts";
import type { Slice } from "../core/usage.ts";

export interface Cost {
  /** What the tokens that have a price cost. Null if none has one. */
  amount: number | null;
  /** The models that lack a price for some of their tokens. An unknown model is listed as "". */
  unpriced: string[];
}

export function withoutReleaseDate(model: string): string {
  return model.replace(/[-@](?:\d{8}|\d{4}-\d\d-\d\d)$/, "");
}

/** The user's `prices`, which are per million tokens. */
export class PriceList {
  readonly #found = new Map<string, Price>();

  constructor(private readonly prices: Record<string, Price>) {}

  costOf(slices: Slice[]): Cost {
    const cost: Cost = { amount: null, unpriced: [] };
    const add = (model: string, tokens: number | null, price: number | undefined): void => {
      if (tokens === null) return;
      if (price !== undefined) cost.amount = (cost.amount ?? 0) + tokens * price / 1e6;
      else if (tokens > 0 && !cost.unpriced.includes(model)) cost.unpriced.push(model);
    };
    for (const { model, input, output, cacheRead, cacheWrite } of slices) {
      const price = this.#priceOf(model);
      add(model, input, price.input);
      add(model, output, price.output);
      add(model, cacheRead, price.cache_read);
      add(model, cacheWrite, price.cache_write);
    }
    return cost;
  }

  /** Looks up the exact name, then the name without its date, then the longest matching pattern that ends in `*`. */
  #priceOf(model: string): Price {
    if (!this.#found.has(model)) {
      const names = Object.keys(this.prices);
      const patterns = names.filter((name) => name.endsWith("*") && model.startsWith(name.slice(0, -1)));
      const name = [model, withoutReleaseDate(model)].find((exact) => names.includes(exact)) ??
        patterns.sort((a, b) => b.length - a.length)[0];
      this.#found.set(model, name === undefined ? {} : this.prices[name]);
    }
    return this.#found.get(model)!;
  }
}
