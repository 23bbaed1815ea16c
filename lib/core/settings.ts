import { parse } from "@std/jsonc/parse";
import { messageOf } from "./errors.ts";
import { readText } from "./files.ts";
import { isObject, type JsonObject } from "./json.ts";
import { absolute, configFile, env, homeDir } from "./paths.ts";

interface Setting<T> {
  /** What a valid value is, as the end of the message "… must be …". */
  expects: string;
  /** The usable value, or undefined for a wrong one. */
  read(value: unknown): T | undefined;
  variable?: string;
}

function count(variable: string, least: number): Setting<number> {
  return {
    expects: `a whole number, ${least} or more`,
    read: (value) => /^\d{1,15}$/.test(String(value)) && Number(value) >= least ? Number(value) : undefined,
    variable,
  };
}

function text(variable?: string): Setting<string> {
  return { expects: "a string", read: (value) => typeof value === "string" ? value : undefined, variable };
}

function oneOf<const T extends string>(...choices: T[]): Setting<T> {
  return {
    expects: `one of ${choices.map((choice) => `"${choice}"`).join(", ")}`,
    read: (value) => choices.find((choice) => choice === (value === true ? "on" : value === false ? "off" : value)),
  };
}

const folders: Setting<string[]> = {
  expects: "a list of directories",
  read: (value) => Array.isArray(value) && value.every((item) => typeof item === "string") ? value : undefined,
};

const PRICED_TOKENS = ["input", "output", "cache_read", "cache_write"] as const;
/** What a million tokens of each kind cost. */
export type Price = Partial<Record<typeof PRICED_TOKENS[number], number>>;

function isPrice(value: unknown): value is Price {
  return isObject(value) &&
    Object.entries(value).every(([kind, amount]) =>
      PRICED_TOKENS.some((known) => known === kind) && typeof amount === "number" && amount >= 0
    );
}

const prices: Setting<Record<string, Price>> = {
  expects: 'prices by model, such as { "MODEL": { "input": 3, "output": 15, "cache_read": 0.3, "cache_write": 3.75 } }',
  read: (value) => isObject(value) && Object.values(value).every(isPrice) ? value as Record<string, Price> : undefined,
};

/** The keys of config.jsonc, apart from `AGENT.homes`. Defaults live with the code that uses them. */
export const SETTINGS = {
  "list.limit": count("XMARKS_XL_LIMIT", 0),
  "jobs.limit": count("XMARKS_XJ_LIMIT", 0),
  "text.width": count("XMARKS_NOTE_MAXLEN", 4),
  "summary.mode": oneOf("llm", "first"),
  "summary.model": text("XMARKS_SUMMARY_MODEL"),
  "summary.timeout": count("XMARKS_SUMMARY_TIMEOUT", 1),
  "history.flush": oneOf("on", "off"),
  "history.shell": oneOf("zsh", "bash", "fish"),
  "history.path": text(),
  "history.filter": text(),
  "keep": oneOf("all", "starred", "none"),
  "recall.share": oneOf("account", "all"),
  "sync.auto": oneOf("on", "off"),
  "prices": prices,
};

export type SettingKey = keyof typeof SETTINGS;
type SettingValue<K extends SettingKey> = ReturnType<typeof SETTINGS[K]["read"]>;

/** config.jsonc and the variables that override it. Mistakes become warnings and never stop anything. */
export class Settings {
  /** Each names the file and, where there is one, the key. */
  readonly problems: string[] = [];
  /** The file exists but cannot be read or parsed, so the user may have set things that we do not know. */
  readonly isUnreadable: boolean = false;
  readonly #values = new Map<string, unknown>();
  readonly #known: Record<string, Setting<unknown>>;

  constructor(agents: string[], private readonly warn: (message: string) => void) {
    this.#known = { ...SETTINGS, ...Object.fromEntries(agents.map((name) => [`${name}.homes`, folders])) };
    try {
      const source = readText(configFile()) ?? "";
      // The text is wrapped in an array, so that a file with nothing but comments parses too.
      const [tree = {}, ...extra] = source.trim() ? parse(`[${source}\n]`) as unknown[] : [];
      if (!isObject(tree) || extra.length > 0) throw new Error("it must hold one JSON object");
      this.#collect(tree, "");
    } catch (error) {
      this.isUnreadable = true;
      this.#complain(`it is ignored because it cannot be read: ${messageOf(error)}`);
    }
  }

  /** The value from the environment, else from config.jsonc, else undefined. */
  get<K extends SettingKey>(key: K): SettingValue<K> {
    const { variable, read, expects } = this.#known[key];
    const raw = variable && env(variable);
    const value = raw ? read(raw) : undefined;
    if (raw && value === undefined) this.warn(`${variable} is ignored: it must be ${expects}, not "${raw}"`);
    return (value ?? this.#values.get(key)) as SettingValue<K>;
  }

  /** The only homes of this agent that may be read, if config.jsonc lists them. */
  homesOf(agent: string): string[] | undefined {
    return (this.#values.get(`${agent}.homes`) as string[] | undefined)?.map((home) => absolute(home, homeDir()));
  }

  /**
   * True when the user may have set `key` but a mistake hides the value. Callers should then choose the safe option.
   */
  isUnclear(key: SettingKey): boolean {
    return this.isUnreadable || (this.#values.has(key) && this.#values.get(key) === undefined);
  }

  /** False when titles come from the first prompt: no model call, and no title that an agent generated. */
  get usesModelSummaries(): boolean {
    const mode = env("XMARKS_AUTOSUMMARY") ?? this.get("summary.mode");
    return mode === undefined ? !this.isUnclear("summary.mode") : mode === "llm";
  }

  #collect(tree: JsonObject, prefix: string): void {
    for (const [name, raw] of Object.entries(tree)) {
      const key = prefix + name;
      if (Object.hasOwn(this.#known, key)) {
        const { read, expects } = this.#known[key];
        if (read(raw) === undefined) this.#complain(`"${key}" must be ${expects}, not ${JSON.stringify(raw)}`);
        this.#values.set(key, read(raw));
      } else if (isObject(raw)) this.#collect(raw, `${key}.`);
      else {
        const keys = Object.keys(SETTINGS).join(", ");
        this.#complain(`"${key}" is not a setting; the settings are ${keys}, AGENT.homes`);
      }
    }
  }

  #complain(problem: string): void {
    this.problems.push(`${configFile()}: ${problem}`);
    this.warn(`${configFile()}: ${problem}`);
  }
}
