// Builds an archive for each target:  dist.ts FOLDER [TARGET…]
import { UserError } from "../lib/core/errors.ts";
import { removePath } from "../lib/core/files.ts";
import { env } from "../lib/core/paths.ts";
import { VERSION } from "../lib/core/version.ts";
import { bundleRelease, compileRelease, reportFailure } from "./release.ts";
import { runTool } from "./run_tool.ts";

const TARGETS = [
  "x86_64-unknown-linux-gnu",
  "aarch64-unknown-linux-gnu",
  "x86_64-apple-darwin",
  "aarch64-apple-darwin",
  "x86_64-pc-windows-msvc",
];

/** Deno would put the one runtime that DENORT_BIN names into the executables of every platform. */
function chooseTargets(given: string[]): string[] {
  const unknown = given.find((target) => !TARGETS.includes(target));
  if (unknown) throw new UserError(`"${unknown}" is not a target; choose from ${TARGETS.join(" ")}`);
  if (!env("DENORT_BIN")) return given.length > 0 ? given : TARGETS;
  if (given.some((target) => target !== Deno.build.target)) {
    throw new UserError(`DENORT_BIN is a runtime for ${Deno.build.target} only; unset it to build other targets`);
  }
  console.error(`DENORT_BIN is set: building only ${Deno.build.target}, with that runtime in place of Deno's own`);
  return [Deno.build.target];
}

async function buildArchive(folder: string, target: string): Promise<string> {
  const name = `xmarks-${VERSION}-${target}`;
  const isZip = target.includes("windows");
  const archive = isZip ? `${name}.zip` : `${name}.tar.gz`;
  try {
    removePath(`${folder}/${archive}`);
    compileRelease(`${folder}/${name}`, await bundleRelease(`${folder}/${name}`), target);
    Deno.copyFileSync("docs/install.md", `${folder}/${name}/install.md`);
    if (isZip) runTool("zip", ["-qr", archive, name], folder);
    else runTool("tar", ["--numeric-owner", "-czf", archive, name], folder);
  } finally {
    removePath(`${folder}/${name}`);
  }
  return `${folder}/${archive}`;
}

await reportFailure(async () => {
  const [folder, ...given] = Deno.args;
  for (const target of chooseTargets(given)) console.log(await buildArchive(folder, target));
});
