import { parse } from "@std/jsonc/parse";
import { messageOf } from "./errors.ts";
import { readText } from "./files.ts";
import { isObject, type JsonObject } from "./json.ts";
import { configFile, env } from "./paths.ts";
import { warn } from "./warnings.ts";

interface Setting<T> {
  /** Completes "must be …". */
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

/** Every key of config.jsonc. Defaults live with the code that uses them. */
export const SETTINGS = {
  "claude.homes": folders,
  "codex.homes": folders,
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
};

export type SettingKey = keyof typeof SETTINGS;
type SettingValue<K extends SettingKey> = ReturnType<typeof SETTINGS[K]["read"]>;

interface Config {
  values: Map<string, unknown>;
  /** Each names the file and, where there is one, the key. */
  problems: string[];
  /** The file exists but says nothing we can use, so a wish of the user's may be unknown. */
  unreadable: boolean;
}

let loaded: Config | undefined;

/** The settings file, read once. Mistakes become warnings and never stop anything. */
export function config(): Config {
  if (loaded) return loaded;
  loaded = { values: new Map(), problems: [], unreadable: false };
  const path = configFile();
  try {
    const source = readText(path) ?? "";
    // In brackets, a file with nothing but comments parses too.
    const [tree = {}, ...extra] = source.trim() ? parse(`[${source}\n]`) as unknown[] : [];
    if (!isObject(tree) || extra.length > 0) throw new Error("it must hold one JSON object");
    collect(tree, "", loaded);
  } catch (error) {
    loaded.unreadable = true;
    loaded.problems.push(`it is ignored because it cannot be read: ${messageOf(error)}`);
  }
  loaded.problems = loaded.problems.map((problem) => `${path}: ${problem}`);
  loaded.problems.forEach(warn);
  return loaded;
}

function collect(tree: JsonObject, prefix: string, into: Config): void {
  for (const [name, raw] of Object.entries(tree)) {
    const key = prefix + name;
    if (Object.hasOwn(SETTINGS, key)) {
      const { read, expects } = SETTINGS[key as SettingKey];
      const value = read(raw);
      if (value === undefined) into.problems.push(`"${key}" must be ${expects}, not ${JSON.stringify(raw)}`);
      into.values.set(key, value);
    } else if (isObject(raw)) collect(raw, `${key}.`, into);
    else into.problems.push(`"${key}" is not a setting; the settings are ${Object.keys(SETTINGS).join(", ")}`);
  }
}

/** The value from the environment, else from config.jsonc, else undefined. */
export function setting<K extends SettingKey>(key: K): SettingValue<K> {
  const { variable, read, expects } = SETTINGS[key] as Setting<unknown>;
  const raw = variable && env(variable);
  const value = raw ? read(raw) : undefined;
  if (raw && value === undefined) warn(`${variable} is ignored: it must be ${expects}, not "${raw}"`);
  return (value ?? config().values.get(key)) as SettingValue<K>;
}

/** True when the user may have set `key` but a mistake hides the value. Callers then take the cautious course. */
export function isUnclear(key: SettingKey): boolean {
  const { unreadable, values } = config();
  return unreadable || (values.has(key) && values.get(key) === undefined);
}

/** False when titles come from the first prompt: no model call, and no title that an agent generated. */
export function usesModelSummaries(): boolean {
  return (env("XMARKS_AUTOSUMMARY") ?? setting("summary.mode") ?? (isUnclear("summary.mode") ? "first" : "llm")) ===
    "llm";
}
