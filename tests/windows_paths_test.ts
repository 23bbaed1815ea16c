// Only the text of paths: Deno is told that it runs on Windows, and no file is touched.
import { assertEquals } from "@std/assert";
import { ROOT, test } from "./support/sandbox.ts";

const EXPECTED = {
  "homeDir()": "C:/Users/dev",
  "portable('c:\\\\work\\\\shop')": "C:/work/shop",
  "portable('\\\\\\\\?\\\\C:\\\\work')": "C:/work",
  "portable('\\\\\\\\?\\\\UNC\\\\server\\\\share')": "//server/share",
  "absolute('\\\\\\\\server\\\\share\\\\a\\\\')": "//server/share/a",
  "absolute('D:\\\\')": "D:/",
  "absolute('~\\\\shop')": "C:/Users/dev/shop",
  "absolute('..\\\\b', 'C:/work/a')": "C:/work/b",
  "absolute('b', 'c:\\\\work')": "C:/work/b",
  "dirname('C:/work/shop')": "C:/work",
  "dirname('C:/work')": "C:/",
  "dirname('C:/')": "C:/",
  "withTilde('C:/Users/dev/shop')": "~/shop",
  "envPaths('LIST').join()": "C:/a,D:/b",
  "programPath('xmarks-hook')": "C:/bin/xmarks-hook.exe",
};

test("Windows paths take one form", async (box) => {
  const script = `Object.defineProperty(Deno, "build", { value: { ...Deno.build, os: "windows" } });
    Object.assign(globalThis, await import(${JSON.stringify(`${ROOT}/lib/core/paths.ts`)}));
    console.log(JSON.stringify([${Object.keys(EXPECTED)}]));`;
  const env = {
    USERPROFILE: "c:\\Users\\dev",
    LIST: "C:\\a;D:\\b\\",
    XMARKS_BIN: "C:\\bin",
    DENO_DIR: Deno.env.get("DENO_DIR"),
    DENO_NO_UPDATE_CHECK: "1",
  };
  const output = await box.ok([Deno.execPath(), "eval", "--config", `${ROOT}/deno.json`, script], { env });
  assertEquals(JSON.parse(output), Object.values(EXPECTED));
});
