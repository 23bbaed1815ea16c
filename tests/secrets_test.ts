import { assert, assertEquals } from "@std/assert";
import { secretPatterns } from "../lib/core/secrets/patterns.ts";
import { findSecrets, MASK, maskSecrets } from "../lib/core/secrets/mask.ts";
import { fixtureJson } from "./support/sandbox.ts";

const hasSecret = (text: string) => findSecrets(text).length > 0;

Deno.test("each pattern masks its own example, and masking twice changes nothing", () => {
  for (const { name, example, source, ignoresCase, cue } of secretPatterns()) {
    assert(
      new RegExp(source, ignoresCase ? "i" : "").test(example) && new RegExp(cue).test(example.toLowerCase()),
      name,
    );
    const masked = maskSecrets(example);
    assert(masked.includes(MASK) && !/Ab3Ab3/i.test(masked), `${name}: ${masked}`);
    assertEquals(maskSecrets(masked), masked, name);
  }
});

Deno.test("only the value is masked", () => {
  const cases = [
    "export API_TOKEN=«abc» && make",
    "DB_PASSWORD=«'two words'» ./run",
    'PGPASSWORD=«"p@ss w"» psql',
    "AWS_SECRET_ACCESS_KEY=«wJalrXUtnFEMI/K7MDENG/bPxRfiCY» aws s3 ls",
    'curl -H "Authorization: Bearer «abc.def»" localhost',
    "curl -H 'X-Api-Key: «k3y4567890»' localhost",
    "curl 'localhost/?access_token=«abc123»&page=2'",
    "git clone https://me:«p@ss»@host/repo",
    "redis://:«hunter2»@cache:6379",
    "DB_PASSWORD_PROD=«hunter2xyz» make",
    "API_KEY_STAGING_EU=«a8f3c2» make",
    "PASS=«hunter2xyz» make",
    'connect("db",password=«"+Ab3xK9"»)',
    "DB_PASS_PROD=«correcthorse» make",
    "VAULT_SECRET_ID=«6a174c20-f6de» vault login",
    '{"API_KEY_PROD": «"a8f3c2d1"»}',
    "API_TOKEN_PROD: «a8f3c2d1»",
    "aws_secret_access_key = «/K7MDENG/bPxRfiCYwJalrXUtnFEMIabcd123456»",
    '{"SecretAccessKey": «"/K7MDENG/bPxRfiCYwJalrXUtnFEMIabcd123456"»}',
    `curl -d '{"client_secret":«"+Ab3xK9"»}'`,
    "{'password':«')hunter2'»}",
    "AWS_SECRET_ACCESS_KEY=«/K7MDENG/bPxRfiCYwJalrXUtnFEMIabcd123456» aws s3 ls",
    'docker run -e "A=1" -e PASSWORD=«", two"» app',
    'curl -d "token=«abc»" localhost',
    "tool --token=«abc» --verbose",
    "tool --api-key «abc» run",
    "curl -su me:«pw» localhost",
    "docker login -u me -p «pw» registry",
    "sshpass -p «pw» ssh host",
    "password: «hunter22»",
    'api_key = «"abcdef"»',
    "my password is «hunter22» ok",
    "npm config set //host/:_authToken «abc»",
    "echo «hunter22» | docker login -u me --password-stdin",
    "gh secret set DEPLOY --body «hunter22»",
    "openssl enc -pass pass:«hunter22»",
  ];
  for (const text of cases) assertEquals(maskSecrets(text.replace(/[«»]/g, "")), text.replace(/«.*»/, MASK));
});

Deno.test("innocent look-alikes are left alone", () => {
  const innocent = [
    "git show 3f786850e387550fdab836ed7e6dc881de23001b",
    "claude --resume 77487968-332b-4c07-b4ef-f26d3b60551f",
    'curl -H "Authorization: Bearer $TOKEN" localhost',
    'curl -H "Authorization: token ${GITHUB_TOKEN}" localhost',
    "export API_TOKEN=$(pass show api)",
    'API_TOKEN="$OTHER" make',
    "export GITHUB_TOKEN=",
    "postgres://app:$DB_PASSWORD@db/shop",
    "ssh://git@host:22/repo and http://localhost:3000/a@b",
    "llm --max-tokens 4096 MAX_TOKENS=8000",
    "docker login --password-stdin <file",
    'echo "$TOKEN" | docker login --password-stdin',
    "mkdir -p src && docker run -p 8080:80 -u 1000:1000 app && mysql -p",
    "psql --no-password shop",
    "GOOGLE_APPLICATION_CREDENTIALS=./key.json SORT_KEY=name PWD=/tmp",
    "grep -rn password src; rg 'token' task-manager-with-a-long-name",
    "fix the token: it expires, and the password is wrong",
    "if (token === other) const secret = readSecret(1)",
    "git checkout risk-assessment-of-the-new-login",
    "kubectl get secret app -o yaml",
    `grep -rn "token=" src | grep -v "test"`,
    `rg 'DB_PASSWORD_PROD=' . && echo 'done'; python -c 'print(url.split("?token=")[1] + "x")'`,
    "DB_PASSWORD_FILE=secrets.txt TOKEN_URL=example.com SECRET_NAME=shop TOKEN_LIMIT=8000 PASSWORD_STORE_DIR=store",
    `echo "PASS=$?"; printf 'pass=%d token=%s\\n'; ffmpeg -x265-params pass=1:stats=x.log`,
    "ACCESS_TOKEN_EXPIRE_MINUTES=1440 JWT_TOKEN_EXPIRES_IN=15m TOKEN_BUCKET_RATE=1000 SECRET_MANAGER_PROJECT=demo",
    "PASS=0; PASS=$((PASS+1)); bypass=always",
    "SSH_PRIVATE_KEY=/Users/Someone/Library/Keys/deploy GH_TOKEN_SOURCE=/run/secrets/github/token/for/deploy",
  ];
  assertEquals(innocent.filter(hasSecret), []);
});

Deno.test("a value is recognised by its context and by how random it looks, whichever value it is", () => {
  const { secrets, look_alikes } = fixtureJson("secrets/labelled.json");
  const values = [
    { password: "Vq10x7Lm2Rt9", hex: "d3d9446802a44259755d38e6d163e820", letters: "marmaladezqk" },
    { password: "h7GkP2qzW9xd4Tn", hex: "0cc175b9c0f1b6a831c399e269772661", letters: "correcthorsestaple" },
  ];
  for (const value of values) {
    const fill = (text: string) =>
      text.replace(/<(password|hex|letters)>(?!<password>)/, (_, kind) => value[kind as "hex"]);
    const masked = secrets.map(fill).map(maskSecrets);
    assertEquals(masked.filter((text: string) => Object.values(value).some((secret) => text.includes(secret))), []);
    assertEquals(masked.map(maskSecrets), masked);
  }
  assertEquals(look_alikes.filter(hasSecret), []);
});

Deno.test("hostile input of a megabyte is scanned to its end", () => {
  const pieces = [
    'token="',
    "a",
    "://a:",
    "-----BEGIN PRIVATE KEY",
    "curl ",
    "mysql ",
    "eyJ",
    "eyJ-",
    "sk-",
    " -a",
    "bearer ",
    "\\",
  ];
  for (
    const piece of [
      ...pieces,
      "authorization: ",
      "password:",
      "config set ",
      "echo a ",
      "TOKEN_A",
      "API_KEY=/Aa",
      "token_a_",
    ]
  ) {
    assert(maskSecrets(`${piece.repeat(1e6 / piece.length)}\n\nx ghp_${"a".repeat(36)}`).endsWith(MASK), piece);
  }
});
