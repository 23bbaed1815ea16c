// Shows the installed commands on sample sessions, in a temporary home. `--svg` also redraws docs/demo.svg.
import { bold, dim, print, tell } from "../lib/cli/view/terminal.ts";
import { ROOT, Sandbox } from "../tests/support/sandbox.ts";
import { writeEarlierMonths, writeHandoffLog } from "./demo/months.ts";
import { HIGHLIGHTS, writePicture } from "./demo/picture.ts";
import { expireOldestSession, writeSamples } from "./demo/samples.ts";

const TOUR = [
  ["List the sessions of every agent and account", "xl"],
  ...HIGHLIGHTS,
  ["Star a session, with a note", "xs 3fa9c2 double refunds: cause and fix"],
  ["Search for exactly what you typed, in any language", "xf 결제"],
  ["Which session edited this file?", "xl --file src/shop/src/webhooks/refund.ts"],
  ["List the commands that agents left running", "xj"],
  ["Search the commands that agents ran", "xr npm test"],
  ["Read the end of a conversation", "xmarks show 3fa9c2 --last 1"],
];

const LOOK_BACK = [
  ["What did I do, and what is left? Without --since, it covers the last working day", "xmarks report --since 5d"],
  ["What did it take?", "xmarks stats"],
  ["By month, or by day, week, project, agent, model or session", "xmarks stats --by month"],
];

async function tour(box: Sandbox, stops: string[][]): Promise<void> {
  const display = Object.entries(Deno.env.toObject()).filter(([name]) => ["TERM", "NO_COLOR"].includes(name));
  const env = { ...box.env, ...Object.fromEntries(display), PAGER: "" };
  for (const [remark, line] of stops) {
    print(`${dim(`# ${remark}`)}\n${bold(`$ ${line}`)}\n`);
    const options = { args: ["-c", line], cwd: box.home, clearEnv: true, env };
    const { code } = await new Deno.Command("/bin/sh", options).spawn().status;
    if (code !== 0) throw new Error(`${line} ended with status ${code}`);
    print("\n");
  }
}

if (Deno.args.some((flag) => flag !== "--svg")) {
  tell("usage: demo.ts [--svg]");
  Deno.exit(2);
}
const box = new Sandbox();
// This also runs when a closed pipe or Ctrl+C ends the demo early.
addEventListener("unload", () => box.exists(box.root) && box.remove(box.root));
Deno.addSignalListener("SIGINT", () => Deno.exit(130));
try {
  // Keeping every session would start background work that outlives the demo.
  box.write(".config/xmarks/config.jsonc", '{ "keep": "starred" }');
  // The demo must not start a real agent.
  box.fake("claude", 'echo "(Claude Code opens here, with the whole conversation)"');
  writeSamples(box);
  await expireOldestSession(box);
  if (Deno.args.includes("--svg")) {
    await writePicture(box, `${ROOT}/docs/demo.svg`);
    // The picture's last command restored the session, which leaves the tour nothing to restore.
    await expireOldestSession(box);
  }
  await tour(box, TOUR);
  writeEarlierMonths(box);
  await writeHandoffLog(box);
  await tour(box, LOOK_BACK);
} finally {
  for (const cleanup of box.cleanups) await cleanup();
}
print("That was a temporary home. `make install` gives you these commands for your own sessions.\n");
