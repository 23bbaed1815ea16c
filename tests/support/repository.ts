import type { RunOptions, Sandbox } from "./sandbox.ts";

/** A real git repository on branch main, with one commit. */
export class Repo {
  /** Gives each commit a second of its own, as people's commits have. */
  static authored = Math.floor(Date.now() / 1000) - 86_400;

  constructor(readonly box: Sandbox, readonly dir: string) {}

  static async create(box: Sandbox, name = "shop") {
    const repo = new Repo(box, box.mkdir(name));
    await repo.git("init", "-q", "-b", "main");
    await repo.commit("Start");
    return repo;
  }

  /** The same, with handoff logs turned on. */
  static async on(box: Sandbox, name = "shop") {
    const repo = await Repo.create(box, name);
    await repo.log("init");
    return repo;
  }

  run(argv: string[], options: RunOptions = {}) {
    return this.box.run(argv, { cwd: this.dir, ...options });
  }

  async git(...args: string[]) {
    const { code, stdout, stderr } = await this.run(["git", ...args]);
    if (code !== 0) throw new Error(`git ${args.join(" ")}: ${stderr}`);
    return stdout.trim();
  }

  /** Commits a new file and returns the short id. `unseen` turns the hooks off. */
  async commit(subject: string, { unseen = false, env = {} } = {}) {
    this.box.write(`${this.dir}/f${++Repo.authored}`, subject);
    const script = `git add f${Repo.authored} && git ${unseen ? "-c core.hooksPath=/dev/null" : ""} commit -qm "$0" ` +
      `--date=${Repo.authored} && git rev-parse --short HEAD`;
    return (await this.box.ok(["sh", "-c", script, subject], { cwd: this.dir, env })).trim();
  }

  log(...args: string[]) {
    return this.box.ok(["xmarks", "log", ...args], { cwd: this.dir });
  }

  /** Writes a log and returns its path. */
  async write(fields: object = {}, ...flags: string[]) {
    const stdin = JSON.stringify({ stage: "implementation", tldr: "Work goes on", ...fields });
    const said = await this.box.ok(["xmarks", "log", "write", ...flags], { cwd: this.dir, stdin });
    return said.trim().replace(/^\w+ /, "");
  }

  logs() {
    return this.box.ok(["xmarks", "log", "list", "--json"], { cwd: this.dir })
      .then((text) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line)));
  }

  /** The open to-dos, as `log todos` lists them. */
  async todos(...flags: string[]) {
    return (await this.log("todos", ...flags)).split("\n").filter(Boolean).map((line) => line.slice(2));
  }

  path(name = "") {
    return `${new TextDecoder().decode(this.box.runSync(["xmarks", "log", "path"], this.dir)).trim()}/${name}`;
  }

  /** Where 1.0 and the earlier tool kept the files, and where a clone can ship some. */
  inRepo(name = "") {
    return `${this.dir}/docs/session-log/${name}`;
  }

  draft(branch = "main") {
    const path = this.path(`${branch}.draft.md`);
    return this.box.exists(path) ? this.box.read(path) : "";
  }

  /** Each stub of the draft file as `SHA SUBJECT`. */
  stubs(branch = "main") {
    return [...this.draft(branch).matchAll(/^## \[\d\d:\d\d\] (.*) <!-- sha:(\w+)/gm)].map((it) => `${it[2]} ${it[1]}`);
  }

  async worktree(name: string) {
    await this.git("worktree", "add", "-q", "-b", name, this.box.path(name));
    return new Repo(this.box, this.box.path(name));
  }

  /** What a new Claude Code session is given here. */
  async injected(source = "startup") {
    const payload = { session_id: crypto.randomUUID(), cwd: this.dir, hook_event_name: "SessionStart", source };
    const output = await this.box.hook(payload);
    return output ? JSON.parse(output).hookSpecificOutput.additionalContext as string : "";
  }
}

/** The items under one heading of a brief. */
export const section = (brief: string, heading: string) =>
  brief.split(`## ${heading}\n`)[1]?.split("\n\n")[0].trim().split("\n").map((line) => line.slice(2)) ?? [];
