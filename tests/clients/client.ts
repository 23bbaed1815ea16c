import type { Sandbox } from "../support/sandbox.ts";
import type { Terminal } from "../support/terminal.ts";
import type { MockModel, Move } from "./mock_model.ts";

/** The contract test's directory. Clients name their own folders after it, each by its own rule. */
export const PROJECT = "My Shop 1:2 café's [v2] 5%";

/** What a client may be unable to give. Hooks, skills and MCP are tried if its `Agent` has them. */
export type Ability = "exit codes" | "diffs" | "tokens" | "scripted runs" | "xs from inside";

/** How the contract test drives one real client. Each file in `agents/` exports one of these as `client`. */
export interface Client {
  /** Its name in the registry. */
  agent: string;
  /** Points it at a scripted model, with `dir` trusted. Its home must exist afterwards, so that setup finds it. */
  use(box: Sandbox, dir: string): MockModel | Promise<MockModel>;
  /** What a user must do after `xmarks setup`, such as trusting the hooks. */
  afterSetup?(box: Sandbox, dir: string): unknown;
  /** The command that answers one prompt in a new session and ends. It may use every tool without asking. */
  ask(prompt: string): string[];
  /** The flags after `xg SESSION --` with which it answers one prompt and ends. It may use the MCP tools. */
  resume(prompt: string): string[];
  /**
   * For a client that resumes only on a terminal, where it is ended once it has answered. If the flags cannot carry
   * the prompt, it is typed when the screen shows `typeAt`. `open` is what a user must do first to reach the session.
   */
  screen?: { open?(terminal: Terminal): Promise<unknown>; typeAt?: string | RegExp };
  /**
   * For a client that resumes only with an account. `xg` must bring it to `stopsAt`, which it shows only for a session
   * that it could load. The command from `fork` then answers the prompt in a copy, which needs no account.
   */
  needsAccount?: { stopsAt: string; fork(id: string, prompt: string, dir: string): string[] };
  shell(command: string): Move;
  /** The moves that change the line `two` to `three` in the file with this absolute path. */
  edit(path: string): Move[];
  /** A call of one of xmarks's MCP tools. */
  mcp?(tool: string, input: object): Move;
  /** What the model must do before its first call of those. */
  beforeMcp?: Move[];
  /** The title that the client gets from the model in a scripted run. Without one, the title is the prompt. */
  title?: string;
  /** The files and folders in which it keeps sessions, relative to the user's home. The project is `PROJECT`. */
  sessionFiles: string[];
  cannot?: Ability[];
}
