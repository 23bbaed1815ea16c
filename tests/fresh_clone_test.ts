// `make install` and `make dist` with nothing prepared. JSR and npm are stand-ins, so nothing is downloaded.
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { copySync } from "@std/fs/copy";
import { walkSync } from "@std/fs/walk";
import { VERSION } from "../lib/core/version.ts";
import { copyCheckout, IS_COMPILED, OFFLINE_BUILD } from "./support/checkout.ts";
import { ROOT, type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

const DENO_CACHE = `${ROOT}/.toolchain/deno-cache`;

/** Serves the files that Deno has cached from JSR. Each ends in a line that holds its address. */
function serveJsr(box: Sandbox, isUp: boolean) {
  const files = new Map<string, string>();
  for (const { path } of isUp ? walkSync(`${DENO_CACHE}/remote/https`, { includeDirs: false }) : []) {
    const [text, metadata] = Deno.readTextFileSync(path).split("\n// denoCacheMetadata=");
    files.set(new URL(JSON.parse(metadata).url).pathname, text);
  }
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const text = files.get(new URL(request.url).pathname);
    return new Response(text, { status: text === undefined ? 404 : 200 });
  });
  box.cleanups.push(() => server.shutdown());
  return `http://127.0.0.1:${server.addr.port}`;
}

/** A clone on a machine that has the system's tools, but no Deno, npm or micromamba. */
function freshClone(box: Sandbox, { hasJsr = true } = {}) {
  const tools = box.mkdir(`${box.root}/tools`);
  const system = new Map(
    ["/bin", "/usr/bin"].flatMap((folder) => Array.from(Deno.readDirSync(folder), ({ name }) => [name, folder])),
  );
  for (const [name, folder] of system) {
    if (!["deno", "npm", "micromamba"].includes(name)) Deno.symlinkSync(`${folder}/${name}`, `${tools}/${name}`);
  }
  box.env.PATH = `${box.root}/fakes:${tools}`;
  box.env.JSR_URL = serveJsr(box, hasJsr);
  if (OFFLINE_BUILD.DENORT_BIN) box.env.DENORT_BIN = OFFLINE_BUILD.DENORT_BIN;
  const clone = copyCheckout(box, "my clone");
  // The bundler, which Deno would download.
  copySync(`${DENO_CACHE}/dl`, `${box.mkdir(`${clone}/.toolchain/deno-cache`)}/dl`);
  return { clone, make: (...args: string[]) => box.run(["make", ...args], { cwd: clone }) };
}

async function assertWorksWithoutClone(box: Sandbox, clone: string, prefix: string) {
  box.remove(clone);
  const session = claudeSession(box).prompt("hello");
  assertStringIncludes(await box.ok([box.path(`${prefix}/bin/xl`)]), session.hash);
}

test("with Deno alone, make install works, and the commands outlive the clone", async (box) => {
  const { clone, make } = freshClone(box);
  Deno.symlinkSync(Deno.execPath(), `${box.root}/fakes/deno`);
  const { code, stderr } = await make("install-hook", `PREFIX=~/it's "here"`);
  assertEquals(code, 0, stderr);
  box.remove(`${box.root}/fakes/deno`);
  await assertWorksWithoutClone(box, clone, `it's "here"`);
});

test("with npm and a Deno that is too old, make install fetches Deno", async (box) => {
  const { clone, make } = freshClone(box);
  Deno.symlinkSync(Deno.execPath(), `${box.mkdir("npm/package")}/deno`);
  box.fake("deno", "echo deno 1.46.3");
  box.fake("npm", `echo "$@" >"$HOME/npm/asked"; tar -chf deno.tgz -C "$HOME/npm" package`);
  const { code, stderr } = await make("install");
  assertEquals(code, 0, stderr);
  assertMatch(box.read("npm/asked"), /^pack .*@deno\/\w+-\w+[-\w]*@2\./);
  await assertWorksWithoutClone(box, clone, ".local");
});

test("make install says what is missing", async (box) => {
  const { make } = freshClone(box, { hasJsr: false });
  assertMatch((await make("install")).stderr, /Deno [\d.]+ or later is needed; install it, or install npm/);
  box.fake("npm", "exit 1");
  assertMatch((await make("install")).stderr, /npm could not fetch Deno/);
  Deno.symlinkSync(Deno.execPath(), `${box.root}/fakes/deno`);
  assertMatch((await make("install")).stderr, /cannot fetch @std from JSR/);
  assert(!box.exists(".local"));
});

test("make dist says so when it has no compile runtime, or one for another platform", async (box) => {
  const cwd = copyCheckout(box, "clone");
  const env = { ...OFFLINE_BUILD, DENORT_BIN: "/nonexistent" };
  const dist = async (...args: string[]) => {
    const { code, stderr } = await box.run(["make", "dist", ...args], { cwd, env });
    assert(code !== 0);
    return stderr;
  };
  assertStringIncludes(await dist(), "has to download its runtime, denort");
  assertEquals(Array.from(Deno.readDirSync(`${cwd}/dist`)), []);
  assertStringIncludes(await dist("TARGETS=x86_64-pc-windows-msvc"), "unset it to build other targets");
  assertStringIncludes(await dist("TARGETS=amiga"), '"amiga" is not a target');
});

if (IS_COMPILED) {
  test("the archive of make dist installs and runs without the clone or Deno", async (box) => {
    const clone = copyCheckout(box, "clone");
    box.fake("gzip", 'PATH=/usr/bin:/bin exec gzip --fast "$@"');
    const { stdout } = await box.run(["make", "-s", "dist", `TARGETS=${Deno.build.target}`], {
      cwd: clone,
      env: OFFLINE_BUILD,
    });
    const name = `xmarks-${VERSION}-${Deno.build.target}`;
    assertEquals(stdout, `dist/${name}.tar.gz\n`);
    await box.ok(["tar", "-xzf", `${clone}/dist/${name}.tar.gz`]);
    await box.ok([`${name}/install.sh`]);
    box.remove(name);
    await assertWorksWithoutClone(box, clone, ".local");
  });
}
