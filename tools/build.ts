// Builds a release for this machine:  build.ts FOLDER
import { isWindows } from "../lib/core/paths.ts";
import { bundleRelease, compileRelease, NoRuntime, reportFailure } from "./release.ts";
import { bundleScripts } from "./scripts.ts";

function addDeno(path: string): void {
  try {
    Deno.linkSync(Deno.execPath(), path);
  } catch {
    Deno.copyFileSync(Deno.execPath(), path);
  }
}

await reportFailure(() => {
  const [folder] = Deno.args;
  bundleRelease(folder);
  try {
    compileRelease(folder, Deno.build.target);
  } catch (error) {
    // Scripts need launchers, which are written for a POSIX shell.
    if (isWindows || !(error instanceof NoRuntime)) throw error;
    console.error("deno compile cannot get its runtime here; building scripts that run on a private copy of Deno");
    addDeno(`${folder}/programs/deno`);
    bundleScripts(folder);
  }
});
