// Builds a release for this machine:  build.ts FOLDER
import { isWindows } from "../lib/core/paths.ts";
import { addQuickStarts } from "./quick_starts.ts";
import { bundleRelease, compileRelease, reportFailure } from "./release.ts";

function addDeno(path: string): void {
  try {
    Deno.linkSync(Deno.execPath(), path);
  } catch {
    Deno.copyFileSync(Deno.execPath(), path);
  }
}

await reportFailure(async () => {
  const [folder] = Deno.args;
  bundleRelease(folder);
  try {
    compileRelease(folder, Deno.build.target);
  } catch (error) {
    // The bundles need launchers, which are shell scripts.
    if (isWindows) throw error;
    console.error("deno compile cannot get its runtime here; building bundles that run on a private copy of Deno");
    addDeno(`${folder}/programs/deno`);
    await addQuickStarts(folder);
  }
});
