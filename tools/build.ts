// Builds a release for this machine:  build.ts FOLDER
import { isWindows } from "../lib/core/paths.ts";
import { bundleRelease, compileRelease, finishAsScripts, NoRuntime, reportFailure } from "./release.ts";

await reportFailure(async () => {
  const [folder] = Deno.args;
  const programs = await bundleRelease(folder);
  try {
    compileRelease(folder, programs, Deno.build.target);
  } catch (error) {
    // Scripts need launchers, which are written for a POSIX shell.
    if (isWindows || !(error instanceof NoRuntime)) throw error;
    console.error("deno compile cannot get its runtime here; building scripts that run on a private copy of Deno");
    finishAsScripts(folder, programs);
  }
});
