// A week of work with the real Claude Code and Codex: three worktrees, a rename and a merge.
import { Repo } from "../support/repository.ts";
import { type Sandbox, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { trustCodexHooks, useClaude, useCodex } from "./harness.ts";

const TYPING_PAUSE = 600;
const NO_NEWS = { done: [], decisions: [], pivots: [], open: [], blockers: [], todos: [], tags: [] };

const committing = (file: string, subject: string) => `echo x >${file} && git add -A && git commit -m '${subject}'`;

/** One turn in a client's own screen, and its exit. */
export async function converse(box: Sandbox, dir: string, argv: string[], prompt: string, reply: string) {
  const terminal = await Terminal.open(box, argv, { cwd: dir });
  await terminal.shows(argv[0] === "claude" ? "for shortcuts" : /gpt-5\.5 \w+ ·/i);
  await terminal.enter(prompt, TYPING_PAUSE);
  await terminal.shows(reply);
  await terminal.enter("/exit", TYPING_PAUSE);
  await terminal.shows("Pane is dead");
  await box.settled();
}

export async function workForAWeek(box: Sandbox) {
  const main = await Repo.on(box);
  const claude = useClaude(box, main.dir, {
    ...NO_NEWS,
    summary: "Listed the products",
    detail: "The catalogue lists products with prices. Search and the cart come next.",
    stage: "implementation",
    decisions: ["Keep prices in cents, since floats round wrongly"],
    todos: ["Add a product search", "Add a cart", "Write the README"],
  });
  const codex = useCodex(box, main.dir);
  box.write(".profile", `PATH=${box.env.PATH}\n`);
  await box.ok(["xmarks", "setup", "--yes"]);
  await trustCodexHooks(box, main.dir);
  const logged = (count: number) => waitFor(`log ${count}`, async () => (await main.logs()).length === count);

  // Monday: Claude Code starts the shop on main.
  claude.script["list the products"] = [
    { tool: "Bash", input: { command: committing("catalogue.ts", "List the products") } },
    { text: "The catalogue is committed." },
  ];
  await converse(box, main.dir, ["claude"], "list the products", "The catalogue is committed.");
  await logged(1);

  // Tuesday: Codex builds the search in a worktree. The first phrase is that of the summary's call.
  const search = await main.worktree("feat/search");
  codex.script["User: build the search"] = [{
    text: JSON.stringify({
      ...NO_NEWS,
      summary: "Built the product search",
      detail: "Search matches titles. Accents are not handled yet.",
      stage: "verification",
      done: ["Add a product search"],
      decisions: ["Search titles only, since descriptions add noise"],
      todos: ["Ignore accents in the search"],
    }),
  }];
  codex.script["build the search"] = [
    { tool: "exec_command", input: { cmd: committing("search.ts", "Search by title"), yield_time_ms: 30_000 } },
    { text: "The search is committed." },
  ];
  await converse(box, search.dir, ["codex", "--no-daemon"], "build the search", "The search is committed.");
  await logged(2);

  // Wednesday: a scripted run, which gets no model summary, starts the cart in another worktree.
  const cart = await main.worktree("cart");
  const note = "xmarks log note --decision 'Keep the cart in a cookie, so that guests have one'";
  claude.script["start the cart"] = [
    { tool: "Bash", input: { command: `${committing("cart.ts", "Store the cart")} && ${note}` } },
    { text: "The cart keeps its lines in a cookie. Totals are missing, and a cart of over 40 lines will not fit yet." },
  ];
  await cart.run(["claude", "-p", "start the cart"]);
  await logged(3);

  // Thursday: the branch gets a better name, and Codex goes on there.
  await cart.git("branch", "-m", "feat/basket");
  const log = { stage: "implementation", tldr: "The basket has totals", blockers: ["The tax rates are not known"] };
  const wrapUp = `xmarks log done cart && echo '${JSON.stringify(log)}' | xmarks log write`;
  codex.script["add the totals"] = [
    { tool: "exec_command", input: { cmd: committing("total.ts", "Sum the basket"), yield_time_ms: 30_000 } },
    { tool: "exec_command", input: { cmd: wrapUp, yield_time_ms: 30_000 } },
  ];
  await cart.run(["codex", "exec", "add the totals"]);
  await logged(4);

  // Friday: the search is merged, and its branch and worktree go.
  await main.git("merge", "--no-ff", "--no-edit", "feat/search");
  await box.settled();
  await main.git("worktree", "remove", search.dir);
  await main.git("branch", "-d", "feat/search");
  return { main, cart, claude, codex };
}
