import type { Sandbox } from "./sandbox.ts";

/** Runs a command, and kills it once it has made so many changes in ~/.xmarks. */
export async function killAfterChanges(box: Sandbox, argv: string[], changes: number) {
  using watcher = Deno.watchFs(box.path(".xmarks"));
  const { child, result } = box.spawn(argv);
  const count = async () => {
    for await (const { kind, paths } of watcher) {
      if (kind !== "access" && !paths[0].includes("/cache/") && --changes === 0) return child.kill("SIGKILL");
    }
  };
  // It may have ended by then.
  count().catch(() => {});
  await result;
}

/** Runs a command while ~/.xmarks is on a disk with only so much room. What it leaves there stays. */
export function withFreeSpace(box: Sandbox, kilobytes: number, argv: string[]) {
  const script = `mv ~/.xmarks ../before; mkdir ~/.xmarks; mount -t tmpfs -o size=16m none ~/.xmarks
    cp -a ../before/. ~/.xmarks; cat /dev/zero >~/.xmarks/filler 2>/dev/null; truncate -s -${kilobytes}K ~/.xmarks/filler
    "$@"; code=$?
    rm -r ~/.xmarks/filler ../before; cp -a ~/.xmarks ../after; umount ~/.xmarks; mv -T ../after ~/.xmarks; exit $code`;
  return box.run(["unshare", "-rm", "sh", "-c", script, "sh", ...argv]);
}
