import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { killTree } from "../../lib/core/processes.ts";
import { noise, otherMachine } from "../support/archive.ts";
import { BIN, ROOT, type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { claudeSession } from "../support/sessions.ts";
import { foundIn, listed, machines, sync, wayInto } from "../support/sync.ts";
import { Terminal } from "../support/terminal.ts";
import { useClaude, useClients, useCodex } from "./harness.ts";
import type { MockModel } from "./mock_model.ts";
import { useOpencode } from "./other_agents.ts";

const OPENSSH = Deno.realPathSync(`${ROOT}/.toolchain/openssh/bin`);

/**
 * Starts an sshd on loopback that lets `box` into `other` as the host `far`. Neither side reads a file of the real
 * user's: sshd sees an account of the test's own, in a mount namespace that has no other.
 */
async function sshTo(box: Sandbox, other: Sandbox) {
  useClients(box);
  const dir = other.mkdir(`${other.root}/ssh`);
  for (const key of ["host", "user"]) {
    await box.ok([`${OPENSSH}/ssh-keygen`, "-qt", "ed25519", "-N", "", "-f", `${dir}/${key}`]);
  }
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = listener.addr;
  listener.close();
  Deno.symlinkSync(BIN, `${other.mkdir(".local")}/bin`);
  other.write(`${dir}/passwd`, `dev:*:1000:1000::${other.home}:/bin/bash\n`);
  other.write(".bashrc", "echo Welcome to far\n");
  other.write(
    `${dir}/sshd_config`,
    [
      `ListenAddress 127.0.0.1:${port}`,
      `HostKey ${dir}/host`,
      `AuthorizedKeysFile ${dir}/user.pub`,
      "PidFile none\nStrictModes no\nPasswordAuthentication no\n",
    ].join("\n"),
  );
  // As anyone but root, sshd needs neither a further account nor a folder of the system's.
  const start = `mount --bind ${dir}/passwd /etc/passwd &&
    exec unshare --map-user=1000 --map-group=1000 ${OPENSSH}/sshd -D -E ${dir}/log -f ${dir}/sshd_config`;
  const { child, result } = other.spawn(["unshare", "--mount", "sh", "-c", start]);
  box.cleanups.push(() => (child.kill(), result));
  await waitFor("sshd to listen", () => other.exists(`${dir}/log`) && other.read(`${dir}/log`).includes("listening"));

  box.write(`${dir}/known_hosts`, `[127.0.0.1]:${port} ${other.read(`${dir}/host.pub`)}`);
  box.write(
    `${dir}/ssh_config`,
    [
      `Host far\nHostName 127.0.0.1\nPort ${port}\nUser dev\nIdentityFile ${dir}/user\nIdentitiesOnly yes`,
      `UserKnownHostsFile ${dir}/known_hosts\nGlobalKnownHostsFile /dev/null\nUpdateHostKeys no\n`,
    ].join("\n"),
  );
  box.fake("ssh", `exec ${OPENSSH}/ssh -F ${dir}/ssh_config "$@"`);
}

const CLIENTS = {
  claude: { use: useClaude, ask: ["claude", "-p"], flags: [] },
  codex: { use: useCodex, ask: ["codex", "exec", "--skip-git-repo-check"], flags: ["--no-daemon"] },
};

/** Resumes with xg on a terminal, says `text`, waits for the answer and leaves. Gives what the model was sent. */
async function goOn(box: Sandbox, model: MockModel, argv: string[], text: string) {
  const answer = `Answer to: ${text}`;
  model.script[text] = [{ text: answer }];
  const terminal = await Terminal.open(box, ["xg", ...argv, text]);
  const pid = Number((await terminal.tmux("display", "-p", "#{pane_pid}")).stdout);
  box.cleanups.push(() => killTree(pid));
  await terminal.shows(answer);
  await waitFor("the answer to be written", async () => (await box.run(["xf", "--in", "replies", answer])).code === 0);
  await waitFor("the agent to end", async () => {
    await terminal.press("C-c", "C-c");
    return (await terminal.tmux("display", "-p", "#{pane_dead}")).stdout.trim() === "1";
  });
  return model.requests.findLast((request) =>
    request.includes(text) && request.includes('"tools":[{') && !request.includes("single-line task title")
  )!;
}

const turnsIn = (request: string) => [...new Set(request.match(/(?<=Answer to: )turn \w+/g))];

for (const [name, { use, ask, flags }] of Object.entries(CLIENTS)) {
  test(`a ${name} session moves over ssh, resumes there, comes back longer, and can go two ways`, async (box) => {
    const other = otherMachine(box);
    await sshTo(box, other);
    const [here, there] = [box, other].map((each) => use(each, each.mkdir("shop")));
    here.script["turn one"] = [{ text: "Answer to: turn one" }];
    await box.run([...ask, "turn one"], { cwd: "shop" });
    const [{ hash, session_id }] = await box.json(["xl", "-a"]);
    const resume = [hash, "--", ...flags];

    assertMatch(await sync(box, "far"), /sent 1 session \(1 new\)/);
    const request = await goOn(other, there, resume, "turn two");
    assertEquals([turnsIn(request), request.includes(other.path("shop"))], [["turn one"], true]);
    assertMatch(await sync(box), /received 1 session \(1 continued\)/);
    assertEquals([await foundIn(box, "turn two"), (await box.json(["xl", "-a"]))[0].dir], [
      [session_id],
      box.path("shop"),
    ]);
    assertEquals(turnsIn(await goOn(box, here, resume, "turn here")), ["turn one", "turn two"]);

    await goOn(other, there, resume, "turn there");
    assertStringIncludes(await sync(box), "went on in both places");
    // Codex makes up a title of its own on each machine.
    const counts = async (each: Sandbox) => (await listed(each)).map((row) => [row.session_id, row.prompts]);
    assertEquals([(await counts(box)).length, await counts(box)], [2, await counts(other)]);
    for (const way of ["turn here", "turn there"]) {
      const [id] = await foundIn(other, way);
      assertEquals(turnsIn(await goOn(other, there, [id, "--", ...flags], `after ${way.slice(5)}`)), [
        "turn one",
        "turn two",
        way,
      ]);
    }
  });
}

test("an opencode session is completed, and split when it went on in two places", async (box) => {
  const { a, b } = machines(box);
  const models = new Map([a, b].map((each) => [each, useOpencode(each)]));
  const say = async (each: Sandbox, text: string, id?: string) => {
    const model = models.get(each)!;
    model.script[text] = [{ text: `Answer to: ${text}` }];
    const cwd = each.mkdir("shop");
    if (id) await each.run(["xg", id, "--", "--version"]);
    await each.run(["opencode", "run", ...id ? ["--session", id] : [], text], { cwd });
    return turnsIn(model.requests.findLast((request) => request.includes(text) && request.includes('"tools"')) ?? "");
  };
  const bothWays = () => sync(a, "b", "--via", wayInto(b));
  await say(a, "turn one");
  await bothWays();
  const [id] = await foundIn(b, "turn one");
  await say(b, "turn two", id);
  await bothWays();
  assertEquals([await foundIn(a, "turn two"), await bothWays()], [[id], "b: up to date\n"]);
  await say(a, "turn here", id);
  await say(b, "turn there", id);
  assertStringIncludes(await bothWays(), "went on in both places");
  for (const way of ["turn here", "turn there"]) {
    assertEquals(await say(b, `after ${way.slice(5)}`, (await foundIn(b, way))[0]), ["turn one", "turn two", way]);
  }
});

// These two are here because only the namespaces of these tests allow a small file system, and another host name.
test("a full disk on the other side gives a clear error, and loses nothing", async (box) => {
  const { a, b } = machines(box);
  await b.ok(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", b.home]);
  box.cleanups.push(() => b.ok(["umount", "--lazy", b.home], { cwd: "/" }));
  const session = claudeSession(a).prompt("first words");
  await sync(a, "b");
  await b.ok(["xs", session.hash, "noted there"]);
  session.prompt("later words").reply(noise(300));
  for (const spare of [0, 100, 350]) {
    await b.ok(["sh", "-c", `cat /dev/zero >filler 2>&-; truncate -s -${spare}K filler`]);
    const { code, stderr } = await a.run(["xmarks", "sync"]);
    assert(code === 1 && /on the other side: .*No space left/.test(stderr), stderr);
  }
  b.remove("filler");
  await sync(a);
  assertEquals([await foundIn(b, "later words"), await listed(a), a.rows()[0].note], [
    [session.id],
    await listed(b),
    "noted there",
  ]);
});

test("a machine that gets another name stays the same machine", async (box) => {
  const { a, b } = machines(box);
  const syncAs = (name: string) => a.ok(["unshare", "--uts", "sh", "-c", `hostname ${name} && xmarks sync b`]);
  claudeSession(a).prompt("before");
  claudeSession(b, { home: ".claude-work" }).prompt("the merger");
  await sync(b, "--via", wayInto(a), "--account", "default");
  await syncAs("laptop");
  claudeSession(a).prompt("after");
  await syncAs("renamed");
  // The other side runs under the same name here, so it adds to that name.
  const hosts = (await b.json(["xl"])).map(({ host }) => host).filter((host) => host.startsWith("renamed"));
  assertEquals([hosts.length, new Set(hosts).size, await foundIn(a, "merger")], [2, 1, []]);
});
