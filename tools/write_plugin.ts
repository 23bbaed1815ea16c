import { removePath } from "../lib/files.ts";
import { dirname } from "../lib/paths.ts";
import { PLUGIN_FOLDERS, pluginFiles } from "./plugin_files.ts";

for (const folder of PLUGIN_FOLDERS) removePath(folder);
for (const [path, text] of Object.entries(pluginFiles())) {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, text);
}
