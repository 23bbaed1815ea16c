import { removePath } from "../lib/core/files.ts";
import { dirname } from "../lib/core/paths.ts";
import { PLUGIN_FOLDERS, pluginFiles } from "./plugin_files.ts";

for (const folder of PLUGIN_FOLDERS) removePath(folder);
for (const [path, text] of Object.entries(pluginFiles())) {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, text);
}
