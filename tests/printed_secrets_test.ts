import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { maskSecrets } from "../lib/core/secrets/mask.ts";
import { maskPrinted, printsSecret } from "../lib/core/secrets/printed.ts";
import { rollout, script, user } from "./support/codex_records.ts";
import { TOKEN } from "./support/details.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

async function assertNowhere(box: Sandbox, id: string, secret: string) {
  for (const flags of [[], ["--output"], ["--full", "--json"]]) {
    assert(!(await box.ok(["xmarks", "show", id, ...flags])).includes(secret), String(flags));
  }
  assert(!(await box.ok(["xr", "-l"])).includes(secret));
  for (const flags of [["--in", "output"], []]) {
    assertEquals((await box.run(["xf", "--json", ...flags, secret])).stdout, "");
  }
}

Deno.test("the end of a key, and the passwords in .pgpass and .netrc, are masked", () => {
  const cases = [
    "log: done\n«QUJDREVGR0hJSktM\nQUJD==\n-----END OPENSSH PRIVATE KEY-----»\nnext",
    "«    26\tQUJDREVGR0hJSktM\r\n    27\t-----END RSA PRIVATE KEY-----»",
    "db:5432:app:bob:«swordfish»\n*:*:*:postgres:«p\\:w»",
    "echo 'db.example.com:5432:*:bob:«swordfish»' >> ~/.pgpass",
    "machine example.com login bob password «swordfish»",
    "machine git\n  login bob\n  password «swordfish»\ndefault login anonymous password «guest»",
    "the default password is weak, and machine learning password checks fail",
    "src/app.ts:1204:12: error: bad\n2001:4860:abcd:ef01:beef",
    "grep -c -- '-----END RSA PRIVATE KEY-----' id",
  ];
  for (const marked of cases) {
    assertEquals(maskSecrets(marked.replace(/[«»]/g, "")), marked.replace(/«[^»]*»/g, "[redacted]"));
  }
});

Deno.test("a command prints a secret if it asks for one and does not pass it elsewhere", () => {
  const printing = [
    "printenv DB_PASSWORD",
    'cd app && echo "${STRIPE_SECRET}"',
    "docker compose exec db printenv POSTGRES_PASSWORD",
    "gcloud secrets versions access latest --secret=db 2>/dev/null",
    "gh auth token",
    "pass show db | head -1",
    "vault kv get -field=value secret/db",
    "op read op://app/db/password",
    "kubectl get secret db -o jsonpath='{.data.pw}' | base64 -d",
    "sed -n 2,4p ~/.ssh/id_rsa",
  ];
  const others = [
    "printenv PATH",
    "echo $PWD $MAX_TOKENS $TOKEN_FILE",
    "echo ${API_TOKEN:+set}",
    "echo $API_TOKEN | wc -c",
    "gh auth token > token.txt",
    'curl -H "Authorization: Bearer $(gh auth token)" localhost',
    'git commit -m "use gh auth token"',
    "cat ~/.ssh/id_rsa.pub",
  ];
  assertEquals([...printing, ...others].filter(printsSecret), printing);
  assertEquals(maskPrinted("pass show db", "two words\nuser: bob"), "[redacted]");
  assertEquals(maskPrinted("pass show db", "Error: db is not in the store."), "Error: db is not in the store.");
  assertEquals(maskPrinted("gh auth token; make", "swordfish\nnothing to do"), "[redacted]\nnothing to do");
});

test("a bare secret is not shown or found, also when its result is indexed later", async (box) => {
  const session = claudeSession(box).prompt("look").bash("printenv DB_PASSWORD", { output: "swordfish" })
    .bash("gh auth token; false", { exit: 1, output: "swordfish" })
    .assistant({ type: "tool_use", id: "late", name: "Bash", input: { command: "op read op://a/b; false" } });
  await box.ok(["xr"]);
  session.user([{ tool_use_id: "late", type: "tool_result", content: "Exit code 1\nswordfish", is_error: true }]);
  await assertNowhere(box, session.id, "swordfish");
});

test("no output of a script is shown or found if one of its commands is hidden", async (box) => {
  const code = 'const a = await tools.exec_command({cmd:"hush db"}), b = await tools.exec_command({cmd:"ls"});';
  const { id } = rollout(box, [
    user("look"),
    ...script(code, ["error: swordfish\nfile"]),
    ...script(code, [{ exit_code: 0, output: "file" }, { exit_code: 1, output: "swordfish" }]),
    ...script(code.replace("hush db", "pwd"), ["/shop\nharmless"]),
  ]);
  assertStringIncludes(await box.ok(["xmarks", "show", id, "--output"]), "swordfish");
  box.write(".config/xmarks/config.jsonc", '{"history.filter": "^hush "}');
  await assertNowhere(box, id, "swordfish");
  assertStringIncludes(await box.ok(["xmarks", "show", id, "--output"]), "harmless");
  assertEquals((await box.json(["xf", "--in", "output", "harmless"])).length, 1);
});

test("a tag that is a secret is masked where a program may read it", async (box) => {
  const { hash } = claudeSession(box).prompt("look");
  await box.ok(["xs", hash, "-t", TOKEN]);
  for (const argv of [["xmarks", "show", hash], ["xl", "--json"]]) assert(!(await box.ok(argv)).includes(TOKEN));
});
