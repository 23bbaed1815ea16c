import type { JsonObject } from "../core/json.ts";

/** The name under which agents know xmarks's MCP server. */
export const SERVER_NAME: string = "xmarks";

/** A settings file that can list MCP servers. */
export interface ServerList {
  path: string;
  /** The keys that lead to the servers. */
  at: string[];
  /** Setup adds nothing here, but an entry that is here counts, and uninstall removes it. */
  isSpare?: boolean;
  /** A folder that the agent creates while it rewrites the file, to keep other writers out. */
  lock?: string;
}

/** How an agent is told of the MCP server, and what it tells the server. */
export interface McpClient {
  /** `jsonc` may have comments and trailing commas. */
  format: "json" | "jsonc" | "toml";
  lists(home: string): ServerList[];
  /** The server's entry. `variables` are those that the server must see if the agent has them. */
  entry(program: string, args: string[], variables: string[]): JsonObject;
  /** It may keep the variable that selects its home from the server, so the entry names a further account. */
  hidesHome?: boolean;
  /** How it names itself to a server. */
  clientName: RegExp;
  /** The keys in a request's `_meta` that may hold the id of the calling session. */
  sessionKeys?: string[];
}
