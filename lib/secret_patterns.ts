export interface SecretPattern {
  name: string;
  /** Group 1, if there is one, is the context that stays; the rest of the match is the secret. */
  source: string;
  ignoresCase?: boolean;
  example: string;
  /** Lower-case texts, one of which every match holds. Most texts hold none, and are done after one quick scan. */
  cue: string;
}

// A value is quoted or runs to the next space. Variables, substitutions and placeholders are not secrets.
const VALUE = String.raw`(?!["']?(?:\$[\w{(]|\$[?#](?![^\s"\x27])|[\x60<{]|%\w+%|%[sd](?!\w)|\[redacted\]|\*\*\*))` +
  String.raw`(?:"(?:[^"\\\n]|\\.){1,4096}"|'[^'\n]{1,4096}'|\\?["']?(?:[^\s"'\x60;&|<>()\\]|\\[^"'\n])+)`;
const NOT_A_SECRET = String.raw`(?!["']?(?:true|false|null|none|nil|undefined|yes|no|on|off|\d{1,3})["']?(?![^\s,;]))`;
const SECRET_NAME = String.raw`(?:token|secret|passw(?:or)?d|passphrase|[_.-]pass|(?:[_.-]|pg)pwd|_pat|_auth|` +
  String.raw`(?:api|access|secret|private|signing|encryption|master|license|account|auth|app|service)[_-]?key|` +
  String.raw`secret_key_base|credentials?)`;
/** Names in which the telling word comes earlier, and the endings that say something about a secret instead. */
const LONGER_NAME = String.raw`(?:(?:token|secret|passw(?:or)?d|passphrase|_pass|(?:api|access|private)_?key)` +
  String
    .raw`(?:_[a-z0-9]{1,20}){1,3}(?<!_(?:file|path|dir|url|uri|endpoint|host|name|id|arn|ref|type|version))|secret_id)`;
/** Under a doubtful name, only a value with letters and digits counts, or a long word. */
const LOOKS_RANDOM = String
  .raw`(?=["']?(?:(?!\d[:,]|\w+://)(?=[^\s"']{6})(?=[^\s"']{0,60}[a-z])[^\s"']{0,60}\d|[a-z]{12}))`;
/** Base64 can start with a slash too, but no file's name has that many capitals in one word. */
const PATH = String
  .raw`(?:(?:\.{1,2}|~)/|/(?!(?=[a-z0-9+/]{23,200}(?![\w./-]))\S{0,100}?(?-i:(?:[A-Z][a-z0-9+]{0,4}){5})))`;
/** After a name and its sign: the quote that follows ends a string, as in a search for `"token="`. */
const CLOSES_QUOTE = String.raw`(?:(?<="[\w?&^./:=-]{0,80}\w[:=])"|(?<='[\w?&^./:=-]{0,80}\w[:=])')(?![^\s),;|+])`;
const NAME_CUE = "token|secret|pass|pwd|_pat|_auth|key|credential";
const SAME_COMMAND = String.raw`[^\n;|&]{0,400}?`;

function token(name: string, cue: string, shape: RegExp, example: string): SecretPattern {
  return { name, cue, source: `(?<![A-Za-z0-9])(?:${shape.source})`, example };
}

function after(name: string, cue: string, context: string, flags: string, example: string): SecretPattern {
  return { name, cue, source: `(${context})${VALUE}`, ignoresCase: flags === "i", example };
}

const filler = (length: number): string => "Ab3".repeat(length).slice(0, length);

/** Every repeat is bounded or ends the match, so no input makes a pattern slow. */
export function secretPatterns(): SecretPattern[] {
  return [
    {
      name: "private key",
      cue: "private key",
      source: /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[^]*?(?:-----END [A-Z ]{1,50}-----|$)/.source,
      example: `-----BEGIN RSA PRIVATE KEY-----\n${filler(40)}\n-----END RSA PRIVATE KEY-----`,
    },
    token("Anthropic, OpenAI", "sk-", /sk-(?:ant-|proj-|svcacct-|or-)[\w-]{16,}|sk-\w{20,}/, `sk-ant-${filler(40)}`),
    token("GitHub", "ghp_|gho_|ghu_|ghs_|ghr_|github_pat", /gh[pousr]_\w{20,}|github_pat_\w{20,}/, `ghp_${filler(36)}`),
    token("GitLab", "glpat-|gldt-|glrt-", /gl(?:pat|dt|rt)-[\w-]{20,}/, `glpat-${filler(20)}`),
    token("AWS key id", "akia|asia", /A[KS]IA[A-Z0-9]{16}\b/, `AKIA${filler(16).toUpperCase()}`),
    token("Google", "aiza|ya29|gocspx", /AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/, `AIza${filler(35)}`),
    token("Slack", "xox|xapp-", /(?:xox[abeprs]|xapp)-[\w-]{10,}/, `xoxb-${filler(24)}`),
    token("Stripe", "k_live|k_test|whsec_", /(?:[sr]k_(?:live|test)|whsec)_\w{16,}/, `sk_live_${filler(24)}`),
    token("npm, PyPI", "npm_|pypi-", /npm_[A-Za-z0-9]{36}|pypi-Ag[\w-]{30,}/, `npm_${filler(36)}`),
    token("Hugging Face, Groq, xAI", "hf_|gsk_|xai-", /(?:hf_|gsk_|xai-)[A-Za-z0-9]{30,}/, `hf_${filler(34)}`),
    token("SendGrid", "sg\\.", /SG\.[\w-]{20,30}\.[\w-]{30,}/, `SG.${filler(22)}.${filler(43)}`),
    token(
      "DigitalOcean, Vault, Shopify, Tailscale, age",
      "_v1_|hvs\\.|shpat_|tskey-|age-secret",
      /(?:do[opr]_v1_|hvs\.|shpat_|tskey-|AGE-SECRET-KEY-)[\w-]{24,}/,
      `hvs.${filler(30)}`,
    ),
    token("JSON web token", "eyj", /eyJ[\w-]{8,512}\.eyJ[\w-]{8,8192}\.[\w-]*/, `eyJ${filler(12)}.eyJ${filler(12)}.s`),
    {
      name: "webhook",
      cue: "hooks",
      source: /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{20,}/.source,
      example: `https://hooks.slack.com/services/T0/B0/${filler(24)}`,
    },
    {
      name: "password in a URL",
      cue: "://",
      source: /(:\/\/[^\s/:@"']{0,200}:)(?!\$[\w{(]|[<{]|\[redacted\])[^\s/"']{1,500}(?=@[\w[$])/.source,
      example: `postgres://app:${filler(9)}@db/shop`,
    },
    after(
      "Authorization header",
      "authorization",
      String.raw`authorization["']?\s{0,9}[:=]\s{0,9}["']?` +
        String.raw`(?:[a-z-]{3,12} {1,9}(?=[^\s"']{12})|(?:bearer|basic|token) {1,9}|(?=[^\s"']{12}))`,
      "i",
      `curl -H 'Authorization: Basic ${filler(16)}' localhost`,
    ),
    after(
      "bearer token",
      "bearer ",
      String.raw`\bbearer (?=[\w.~+/=-]{16})(?=\S{0,40}\d)`,
      "i",
      `Bearer ${filler(20)}`,
    ),
    {
      name: "Cookie header",
      cue: "cookie:",
      source: /(\bcookie: {0,9})(?=[\w.-]{1,100}=[^$\s])[^"'\n]+/.source,
      ignoresCase: true,
      example: `curl -H 'Cookie: session=${filler(16)}' localhost`,
    },
    after(
      "assignment",
      NAME_CUE,
      String.raw`${SECRET_NAME}(?:_?\d{1,2})?=(?!=|${PATH}|${CLOSES_QUOTE})${NOT_A_SECRET}`,
      "i",
      `export API_TOKEN=${filler(9)}`,
    ),
    after(
      "random value under a doubtful name",
      NAME_CUE,
      String
        .raw`(?:${LONGER_NAME}\\?["']? {0,9}[:=] {0,9}|\bpass=)(?![:=]|["']?${PATH}|${CLOSES_QUOTE})${LOOKS_RANDOM}`,
      "i",
      `DB_PASSWORD_PROD=${filler(9)} make`,
    ),
    after(
      "assignment to a key",
      "_key=",
      String.raw`[A-Z0-9]_KEY=(?=["']?[\w+/=-]{16})(?=\S{0,40}\d)(?!["']?/)`,
      "",
      `STRIPE_KEY=${filler(20)} make`,
    ),
    after(
      "field or header",
      NAME_CUE,
      // Prose has "token: the next one" too, so the value must be quoted or hold a digit.
      String.raw`${SECRET_NAME}\\?["']? {0,9}[:=] {0,9}(?![:=]|${CLOSES_QUOTE})${NOT_A_SECRET}` +
        String.raw`(?=\\?["'][^\s"',]{4}|(?=[^\s"'(]{6})[^\s"'(]{0,60}\d)(?!["']?${PATH})`,
      "i",
      `{"password": "${filler(9)}"}`,
    ),
    after(
      "flag",
      NAME_CUE,
      String.raw`(?<!\S)-(?!-no-)[\w-]{0,30}${SECRET_NAME} {1,9}(?![-/.~])${NOT_A_SECRET}`,
      "i",
      `deploy --password ${filler(9)}`,
    ),
    after(
      "setting by name",
      NAME_CUE,
      String.raw`\b(?:(?:config|configure) set|set -[gxU]{1,3}|setenv) \S{0,100}${SECRET_NAME} {1,9}${NOT_A_SECRET}`,
      "i",
      `aws configure set aws_secret_access_key ${filler(40)}`,
    ),
    after(
      "curl user",
      "curl",
      String.raw`\bcurl\b(?:[^\n;|&]|\\\n){0,400}? (?:-[a-zA-Z]{0,4}u|--user)[ =]?["']?[^\s:"']{0,200}:`,
      "",
      `curl -u admin:${filler(9)} localhost`,
    ),
    after(
      "short password flag",
      "mysql|mariadb|sshpass|login|redis-cli|mongo",
      String
        .raw`\b(?:(?:mysql|mariadb)[\w-]{0,10}(?= )${SAME_COMMAND} -p|sshpass -p ?|redis-cli(?= )${SAME_COMMAND} -a |` +
        String.raw`(?:(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore))(?= )${SAME_COMMAND} -p )`,
      "",
      `mysql -u root -p${filler(9)} shop`,
    ),
    after(
      "password in a sentence",
      "password is|passphrase is|token is|secret is|key is",
      String.raw`\b(?:password|passphrase|token|secret|api key) is:? (?=\S{6})(?=\S{0,40}[a-z])(?=\S{0,40}\d)`,
      "i",
      `the password is ${filler(9)}`,
    ),
    after(
      "piped password",
      "-stdin|--with-token|sudo -s",
      String.raw`\b(?:echo|printf)(?: -n| ["']?%s["']?)? (?=[^\n|;&]{1,400}\|${SAME_COMMAND}` +
        String.raw`(?:--password-stdin|--with-token|sudo -S))(?!-n |["']?%s)`,
      "",
      `echo ${filler(9)} | docker login --password-stdin`,
    ),
    after(
      "stored secret",
      "secret set|pass:",
      String.raw`\bsecret set ${SAME_COMMAND}(?:--body|--value|-b)[ =]| -pass(?:in|out)? pass:`,
      "",
      `gh secret set DEPLOY --body ${filler(9)}`,
    ),
    after(
      "SQL password",
      "password '|identified by",
      String.raw`\b(?:password|identified by) (?=')`,
      "i",
      `ALTER USER app PASSWORD '${filler(9)}'`,
    ),
  ];
}
