// The installer for Windows, as far as PowerShell on this system can show it.
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { copySync } from "@std/fs/copy";
import { IS_COMPILED } from "./support/checkout.ts";
import { POWERSHELL } from "./support/powershell.ts";
import { BIN, ROOT, type Sandbox, test, TOOLS } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

const PREFIX = "it's [my] $prefix é";

/** An unpacked archive. Where nothing can be compiled, its executables are scripts that also heed their own name. */
function unpack(box: Sandbox) {
  box.env.PATH = `${box.path(PREFIX)}/bin:${box.root}/fakes:${TOOLS}:/usr/bin:/bin`;
  copySync(`${ROOT}/build/release`, box.path("archive"));
  for (const name of IS_COMPILED ? [] : ["xmarks", "xmarks-hook", "xmarks-summarize"]) {
    box.write(`archive/programs/${name}`, `#!/bin/sh\nexec '${BIN}'/"\${0##*/}" "$@"\n`, { mode: 0o755 });
  }
  return (...args: string[]) => box.run([...POWERSHELL, "-File", "archive/install.ps1", "-Prefix", PREFIX, ...args]);
}

test("install.ps1 installs, updates and uninstalls, around another xq", async (box) => {
  const session = claudeSession(box).prompt("hello");
  const install = unpack(box);
  const bin = box.path(`${PREFIX}/bin`);
  box.write(`${bin}/xq`, "#!/bin/sh\necho the other xq\n", { mode: 0o755 });
  box.fake("claude", "true");
  assertMatch((await install()).stdout, /xq is left to [^]*installed xmarks \d/);
  box.fake("xd", "echo the other xd");
  const update = await install();
  assertEquals([update.code, update.stderr, update.stdout.match(/^x\w(?= is left)/gm)], [0, "", ["xq", "xd"]]);
  assertEquals(Deno.statSync(`${bin}/xl`).ino, Deno.statSync(`${bin}/xmarks`).ino);
  assertStringIncludes(await box.ok(["xl"]), session.hash);

  const script = `. $env:FILE; xq; xd; xs ${session.hash} a note | Out-Null; xg ${session.hash}; $PWD.Path`;
  const output = await box.ok([...POWERSHELL, "-Command", script], { env: { FILE: `${bin}/xmarks.ps1` } });
  assertEquals(output, `the other xq\nthe other xd\n${session.dir}\n`);
  await box.settled();

  assertEquals((await install("-Uninstall")).stderr, "");
  assertEquals(Array.from(Deno.readDirSync(bin), ({ name }) => name), ["xq"]);
  assertEquals(box.rows()[0].note, "a note");
});

test("install.ps1 stops before another program called xmarks", async (box) => {
  const install = unpack(box);
  box.write(`${PREFIX}/bin/xmarks`, "theirs");
  const { code, stderr } = await install();
  assertEquals([code, box.read(`${PREFIX}/bin/xmarks`)], [1, "theirs"]);
  assertMatch(stderr, /is another program/);
  assert(!box.exists(`${PREFIX}/bin/xl`));
});
