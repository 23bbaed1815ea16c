import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { Repo } from "./support/repository.ts";
import { BIN, fixtureJson, FIXTURES, type Sandbox, test } from "./support/sandbox.ts";

const script = (box: Sandbox, path: string, text: string) => box.write(path, text, { mode: 0o755 });
const globally = (box: Sandbox, ...flags: string[]) => box.ok(["xmarks", "log", "init", "--global", ...flags]);
const listing = (box: Sandbox, folder: string) => box.ok(["sh", "-c", 'ls -d "$0"* "$0"/*', folder]);

test("init makes the first commit leave a private stub, and --remove undoes it but keeps the logs", async (box) => {
  const repo = await Repo.create(box);
  const before = [box.read("shop/.git/config"), await listing(box, "shop/.git/hooks")];
  await repo.log("init");
  await repo.log("init");
  const sha = await repo.commit("Add a cart");
  assertMatch(
    repo.draft(),
    new RegExp(`^## \\[\\d\\d:\\d\\d\\] Add a cart <!-- sha:${sha} .*-->\n- Add a cart\n---\n$`),
  );
  await repo.git("add", "-A");
  assertEquals(await repo.git("status", "--porcelain"), "");
  assertEquals([repo.path(), repo.path("main.draft.md")].map((path) => Deno.statSync(path).mode! & 0o77), [0, 0]);

  await repo.log("init", "--remove");
  assertEquals([box.read("shop/.git/config"), await listing(box, "shop/.git/hooks")], before);
  await repo.commit("Unrecorded");
  assertEquals(repo.stubs(), [`${sha} Add a cart`]);
});

const EXISTING = {
  "that ends in exit 0": '#!/bin/sh\necho "${0##*/}" >>ran\nexit 0\n',
  "in Perl that loads a neighbour": "#!/usr/bin/perl\nuse File::Basename;\nuse Cwd 'abs_path';\n" +
    'require(abs_path(dirname($0)) . "/lib.pl");\nopen F, ">>ran"; print F basename($0), "\\n";\n',
  "without a first line": 'echo "${0##*/}" >>ran',
};
for (const [kind, text] of Object.entries(EXISTING)) {
  test(`an existing hook ${kind} keeps running, and comes back as it was`, async (box) => {
    const repo = await Repo.create(box, "it's a shop");
    const hook = script(box, `${repo.dir}/.git/hooks/post-commit`, text);
    box.write(`${repo.dir}/.git/hooks/lib.pl`, "1;\n");
    const before = await listing(box, `${repo.dir}/.git/hooks`);
    await repo.log("init");
    await repo.log("init");
    await repo.commit("One");
    assertEquals([box.read(`${repo.dir}/ran`), repo.stubs().length], ["post-commit\n", 1]);
    await repo.log("init", "--remove");
    assertEquals([box.read(hook), await listing(box, `${repo.dir}/.git/hooks`)], [text, before]);
  });
}

test("a linked hook is not edited, a disabled one stays off, and post-rewrite keeps its input", async (box) => {
  const repo = await Repo.create(box);
  script(box, "shop/tools/after", "#!/bin/sh\necho linked >>ran\n");
  Deno.symlinkSync("../../tools/after", box.path("shop/.git/hooks/post-commit"));
  box.write("shop/.git/hooks/post-merge", "#!/bin/sh\necho disabled >>ran\n");
  script(box, "shop/.git/hooks/post-rewrite", "#!/bin/sh\nwc -w >>ran\n");
  await repo.log("init");
  await repo.git("commit", "--amend", "-m", "Begin");
  await repo.run([".git/hooks/post-merge", "0"]);
  assertEquals(box.read("shop/ran"), "linked\n2\n");
  assertEquals(box.read("shop/tools/after"), "#!/bin/sh\necho linked >>ran\n");
});

test("a repository's own hooks path is used, in its worktrees too, and stays out of git", async (box) => {
  const repo = await Repo.create(box);
  await repo.git("config", "core.hooksPath", ".githooks");
  const linked = await repo.worktree("side");
  assertStringIncludes(await repo.log("init"), "Each worktree has its own hooks");
  await repo.commit("Here");
  await linked.commit("There");
  assertEquals([repo.stubs().length, repo.stubs("side").length], [1, 1]);
  assertEquals([await repo.git("status", "--porcelain"), await repo.git("config", "core.hooksPath")], [
    "",
    ".githooks",
  ]);
});

test("a tracked hook is left alone, with a warning, and its commits are filled in", async (box) => {
  const repo = await Repo.create(box);
  script(box, "shop/.githooks/post-commit", "#!/bin/sh\nexit 0\n");
  await repo.git("add", ".githooks");
  await repo.commit("Add hooks");
  await repo.git("config", "core.hooksPath", ".githooks");
  assertStringIncludes(await repo.log("init"), "so it was left alone");
  const sha = await repo.commit("Unseen");
  assertEquals(await repo.git("status", "--porcelain"), "");
  assertStringIncludes(await repo.log("brief"), `Unseen (${sha})`);
});

test("--global records every repository, whose own hooks still run, also after removal", async (box) => {
  const [repo, other] = [await Repo.create(box), await Repo.create(box, "blog")];
  const linked = await repo.worktree("side");
  const config = box.read(box.write(".gitconfig", "[user]\n\tname = dev\n"));
  await globally(box);
  await globally(box);
  await repo.commit("One");
  assertStringIncludes(await repo.log("draft"), "] One <!--");
  assertEquals((await repo.run(["git", "config", "core.hooksPath"])).code, 1);
  await other.log("init", "--remove");
  await other.commit("Opted out");
  assertEquals(other.stubs(), []);

  await other.log("init");
  script(box, "shop/.git/hooks/pre-commit", "#!/bin/sh\nexit 1\n");
  const attempts = () =>
    Promise.all([repo, linked].map(async (it) => (await it.run(["git", "commit", "--allow-empty", "-m", "No"])).code));
  assertEquals(await attempts(), [1, 1]);
  await globally(box, "--remove");
  assertEquals(await attempts(), [1, 1]);
  assertEquals(box.read(".gitconfig"), config);
  const sha = await other.commit("Still on");
  assertEquals(other.stubs().at(-1), `${sha} Still on`);
});

for (const argv of [["setup", "--yes"], ["uninstall", "--yes"], ["log", "init", "--global"], ["hook"]]) {
  test(`${argv[0]} gives back the global hooks path that 1.0 took, and deletes only its hooks`, async (box) => {
    box.write(
      ".gitconfig",
      `[core]\nhooksPath = ${box.home}/.xmarks/git-hooks\n[xmarks]\nreplacedHooksPath = .hooks\n`,
    );
    const relay = "#!/bin/sh\n# Written by xmarks log init --global. Runs the hook that git would run without it.\n";
    script(box, ".xmarks/git-hooks/pre-commit", relay);
    script(box, ".xmarks/git-hooks/pre-push", "#!/bin/sh\n# Another tool's\n");
    if (argv[0] !== "hook") await box.ok(["xmarks", ...argv]);
    else await box.hook({ session_id: "a", cwd: box.home, hook_event_name: "SessionStart" });
    await box.settled();
    assertEquals(await box.ok(["git", "config", "--global", "--get-regexp", "hookspath"]), "core.hookspath .hooks\n");
    assertEquals(await box.ok(["ls", ".xmarks/git-hooks"]), "pre-push\n");
  });
}

test("the earlier tool's hook line is replaced, and a shared hook serves only those who are on", async (box) => {
  const { user_lines_to_keep } = fixtureJson("legacy/bohe-hook/expected.json");
  const [repo, second, off] = await Promise.all(["shop", "blog", "wiki"].map((name) => Repo.create(box, name)));
  const sample = (name: string) =>
    Deno.readTextFileSync(`${FIXTURES}/legacy/bohe-hook/${name}`).replaceAll("/home/dev", box.home);
  const config = box.read(box.write(".gitconfig", sample(".gitconfig")));
  const hook = script(box, ".git-hooks/post-commit", sample(".git-hooks/post-commit"));
  assertStringIncludes(await repo.log("init"), "bohe-session-log");
  await second.log("init");
  await repo.log("init", "--remove");
  for (const it of [repo, second, off]) {
    assertEquals((await it.run(["git", "commit", "-q", "--allow-empty", "-m", "One"])).stderr, "committed\n");
  }
  assertEquals([repo, second, off].map((it) => it.stubs().length), [0, 1, 0]);

  await globally(box);
  await second.log("init", "--remove");
  await off.git("commit", "--allow-empty", "-m", "Two");
  assertMatch(off.stubs().at(-1)!, /Two$/);
  await globally(box, "--remove");
  assertEquals([box.read(hook), box.read(".gitconfig")], [`${user_lines_to_keep.join("\n")}\n`, config]);
  assertEquals(await box.ok(["ls", ".git-hooks"]), "post-commit\n");
});

test("a commit succeeds in silence when xmarks is gone or cannot write", async (box) => {
  const repo = await Repo.on(box);
  box.remove(".xmarks/logs");
  box.write(".xmarks/logs", "a file");
  await repo.commit("No folder");
  const hook = "shop/.git/hooks/post-commit";
  box.write(hook, box.read(hook).replaceAll(BIN, `${box.root}/removed`));
  await repo.commit("No program");
  assertEquals(await repo.git("rev-list", "--count", "HEAD"), "3");
});
