// The Model Context Protocol: the revisions that begin with `initialize`, and those that name theirs in each request.
import { SERVER_NAME } from "../agents/mcp_client.ts";
import { loadAgents } from "../agents/registry.ts";
import { reportOf } from "../core/debug.ts";
import { UserError } from "../core/errors.ts";
import { statOf } from "../core/files.ts";
import { asObject, asText, isObject, type JsonObject } from "../core/json.ts";
import { clip } from "../core/text.ts";
import { VERSION } from "../core/version.ts";
import { callerOfAgent, type Client } from "../recall/caller.ts";
import type { Spelling } from "../recall/request.ts";
import { callTool, PARAMETERS, type Tool } from "../recall/tools.ts";
import { Store } from "../store/store.ts";
import { keepAtStartAndEnd } from "./in_place_of_hooks.ts";
import { CODES, RpcError } from "./json_rpc.ts";

/** The newest of each kind is first. */
const STATELESS_VERSIONS = ["2026-07-28"];
const HANDSHAKE_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const META = "io.modelcontextprotocol/";

/** Several agents show a model only this until it looks for the tools. */
const INSTRUCTIONS = "Recall earlier coding sessions: past decisions, commands, and how an error was fixed.";
const LONGEST_ERROR = 1000;

const asToolCall: Spelling = (tool, input) => `${tool} ${JSON.stringify(input)}`;

/** One client's connection. It keeps nothing of the sessions between calls. */
export class Server {
  #clientName?: string;
  #isGreeted = false;
  readonly #warned = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly tools: Tool[],
    private readonly warn: (message: string) => void,
  ) {}

  async handle(method: string, params: JsonObject): Promise<JsonObject> {
    const meta = asObject(params._meta);
    const requested = meta[`${META}protocolVersion`];
    const supported = [...STATELESS_VERSIONS, ...HANDSHAKE_VERSIONS];
    const serverInfo = { name: SERVER_NAME, version: VERSION };
    const about = { capabilities: { tools: {} }, instructions: this.tools.length > 0 ? INSTRUCTIONS : undefined };
    this.#clientName = asText(asObject(params.clientInfo ?? meta[`${META}clientInfo`]).name) ?? this.#clientName;
    if (method === "initialize") {
      const agreed = HANDSHAKE_VERSIONS.find((version) => version === params.protocolVersion);
      return { protocolVersion: agreed ?? HANDSHAKE_VERSIONS[0], serverInfo, ...about };
    }
    if (requested !== undefined && !supported.some((version) => version === requested)) {
      throw new RpcError(CODES.unsupportedVersion, "this protocol version is not supported", { supported, requested });
    }
    const isStateless = method === "server/discover" || STATELESS_VERSIONS.some((version) => version === requested);
    const complete = isStateless && { resultType: "complete", _meta: { [`${META}serverInfo`]: serverInfo } };
    const uncached = isStateless && { ttlMs: 0, cacheScope: "private" };
    switch (method) {
      case "server/discover":
        return { supportedVersions: supported, ...about, ...uncached, ...complete };
      case "ping":
        return { ...complete };
      case "tools/list":
        await this.#greet();
        return { tools: this.tools.map(definitionOf), ...uncached, ...complete };
      case "tools/call":
        return { ...await this.#call(params, meta), ...complete };
      default:
        throw new RpcError(CODES.noSuchMethod, `there is no method ${clip(method, 100)}`);
    }
  }

  /** Every client lists the tools when it starts, with or without a handshake. */
  async #greet(): Promise<void> {
    if (this.#isGreeted) return;
    this.#isGreeted = true;
    const { hooks, keeping } = await this.client.agent.load();
    if (keeping && !hooks) await keepAtStartAndEnd();
  }

  /** A mistake in the arguments is a result, not an error of the protocol, so that the model sees it. */
  async #call(params: JsonObject, meta: JsonObject): Promise<JsonObject> {
    const [tool, given] = [this.tools.find(({ name }) => name === params.name), params.arguments ?? {}];
    if (!tool) {
      throw new RpcError(
        CODES.invalidParams,
        `the tools are ${this.tools.map(({ name }) => name).join(", ")}`,
      );
    }
    if (!isObject(given)) throw new RpcError(CODES.invalidParams, "arguments must be an object");
    using store = new Store();
    try {
      await store.check("everything");
      const caller = await callerOfAgent(store, await this.#clientOf(meta));
      // Ranking prefers the working directory's repository, and the one that the server began in may be gone.
      Deno.chdir(caller.dir && statOf(caller.dir)?.isDirectory ? caller.dir : "/");
      return { content: [{ type: "text", text: await callTool(store, caller, tool, given, asToolCall) }] };
    } catch (error) {
      if (!(error instanceof UserError)) this.warn(reportOf(error));
      // The message of an unforeseen failure could name a session that is out of scope.
      const text = error instanceof UserError ? error.message : "xmarks failed; the user can run xmarks doctor";
      return { content: [{ type: "text", text: clip(text, LONGEST_ERROR) }], isError: true };
    } finally {
      for (const warning of store.takeWarnings()) {
        if (!this.#warned.has(warning)) this.warn(warning);
        this.#warned.add(warning);
      }
    }
  }

  /** Agents import each other's lists of servers, so the one that calls may not be the one that was registered. */
  async #clientOf(meta: JsonObject): Promise<Client> {
    const named = (await loadAgents()).find(({ mcp }) => mcp?.clientName.test(this.#clientName ?? ""));
    const agent = named ?? await this.client.agent.load();
    const sessionId = agent.mcp?.sessionKeys?.map((key) => asText(meta[key])).find(Boolean);
    return {
      agent,
      sessionId,
      dir: this.client.dir,
      home: agent.name === this.client.agent.name ? this.client.home : undefined,
    };
  }
}

function definitionOf({ name, description, parameters, required }: Tool): JsonObject {
  const properties = Object.fromEntries(parameters.map((key) => {
    const { type, help, isPlain } = PARAMETERS[key];
    return [key, { type, description: isPlain ? undefined : help }];
  }));
  return {
    name,
    description,
    inputSchema: { type: "object", properties, required: required && [required] },
    annotations: { readOnlyHint: true, openWorldHint: false },
  };
}
