import { copySync } from "@std/fs/copy";
import { ROOT, type Sandbox } from "./sandbox.ts";

const PARTS = [".claude-plugin", "docs", "lib", "plugin", "shell", "tools"];

/** What a fresh clone has of the project, apart from its tests. */
export function copyCheckout(box: Sandbox, to: string) {
  const files = Array.from(Deno.readDirSync(ROOT)).filter(({ name, isFile }) => isFile && !name.startsWith("."));
  const folder = box.mkdir(to);
  for (const name of [...PARTS, ...files.map(({ name }) => name)]) copySync(`${ROOT}/${name}`, `${folder}/${name}`);
  return folder;
}

/** True when `make test` could compile the programs. */
export const IS_COMPILED = !Array.from(Deno.readDirSync(`${ROOT}/build/release/programs`))
  .some(({ name }) => name === "deno");

/** With these, a build downloads nothing. It compiles if the build of `make test` could. */
export const OFFLINE_BUILD = {
  DENO: Deno.execPath(),
  XMARKS_TOOLCHAIN: `${ROOT}/.toolchain`,
  DENORT_BIN: IS_COMPILED ? Deno.env.get("DENORT_BIN") : "/nonexistent",
};
