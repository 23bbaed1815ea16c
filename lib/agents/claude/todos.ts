import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import type { Context } from "./context.ts";

/** The items that are not done. */
export type OpenTodos = [id: string, subject: string][];

/** The agent's to-do list. `TodoWrite` replaces all of it, and the newer `TaskCreate` and `TaskUpdate` change one item. */
export class Todos {
  readonly #state: { open: OpenTodos };

  constructor(private readonly context: Context) {
    this.#state = context.memory("todos", { open: [] });
  }

  /**
   * Applies a call of one of these tools. For a new item it returns the subject, since the id comes only with the
   * result.
   */
  call(tool: string, input: JsonObject): string | undefined {
    if (tool === "TaskCreate") return asText(input.subject);
    const isOpen = ({ status }: JsonObject): boolean => status !== "completed" && status !== "deleted";
    const items = new Map(tool === "TodoWrite" ? [] : this.#state.open);
    for (const [nth, todo] of asArray(input.todos).map(asObject).filter(isOpen).entries()) {
      if (asText(todo.content)) items.set(`todo ${nth}`, String(todo.content));
    }
    const id = String(input.taskId);
    if (!isOpen(input)) items.delete(id);
    else if (items.has(id) && asText(input.subject)) items.set(id, String(input.subject));
    this.store([...items]);
  }

  created(subject: string, result: string): void {
    const id = /#(\w+)/.exec(result)?.[1];
    if (id) this.store([...new Map(this.#state.open).set(id, subject)]);
  }

  get open(): OpenTodos {
    return this.#state.open;
  }

  store(open: OpenTodos): void {
    this.#state.open = open;
    this.context.reading.facts.todos = open.map(([, subject]) => subject);
  }
}
