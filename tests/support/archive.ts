import { Sandbox } from "./sandbox.ts";

export const DAY = 86_400_000;

export const copyOf = ({ id }: { id: string }) => `.xmarks/archive/${id}.kept`;
export const bytesOf = (box: Sandbox, path: string) => Deno.readFileSync(box.path(path));

/** Another machine, with another home path. It is removed with `box`. */
export function otherMachine(box: Sandbox) {
  const other = new Sandbox();
  box.cleanups.push(() => other.dispose());
  return other;
}

/** Stand-ins that print their directory and arguments, one on each line. */
export function fakeAgents(box: Sandbox) {
  for (const name of ["claude", "codex"]) box.fake(name, `printf '%s\\n' "$PWD" ${name} "$@"`);
}

/** What the background job does at the start and end of every session. */
export const keepPass = (box: Sandbox) => box.ok(["xmarks-summarize", "keep"]);

export function flipByte(box: Sandbox, path: string, at: number) {
  box.write(path, bytesOf(box, path).map((byte, offset) => offset === at ? byte ^ 0x55 : byte));
}

/** Text that hardly compresses. */
export function noise(kilobytes: number) {
  const piece = () => btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(768))));
  return Array.from({ length: kilobytes }, piece).join("");
}

/** Every file below a folder, with its bytes. */
export function filesIn(box: Sandbox, folder: string): Record<string, string> {
  if (!box.exists(folder)) return {};
  return Object.assign(
    {},
    ...Array.from(Deno.readDirSync(box.path(folder)), ({ name, isDirectory }) => {
      const path = `${folder}/${name}`;
      return isDirectory ? filesIn(box, path) : { [path]: new TextDecoder("latin1").decode(bytesOf(box, path)) };
    }),
  );
}

/** All that a bundle gives to the agents of a new machine. */
export async function textOfBundle(box: Sandbox, bundle: Uint8Array) {
  const other = otherMachine(box);
  fakeAgents(other);
  await other.run(["xmarks", "import"], { stdin: bundle });
  for (const { hash } of await other.json(["xl", "-a"])) await other.run(["xg", hash, "--dir", other.home]);
  return Object.values({ ...filesIn(other, ".claude"), ...filesIn(other, ".codex") }).join("");
}

/** A repository with one commit and this remote. */
export async function cloneAt(box: Sandbox, dir: string, remote: string) {
  const script = 'git init -qb main && git remote add origin "$0" && git commit -qm start --allow-empty';
  await box.ok(["sh", "-c", script, remote], { cwd: box.mkdir(dir) });
  return box.path(dir);
}
