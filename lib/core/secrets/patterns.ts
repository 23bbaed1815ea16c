// Secrets that can be recognised by their shape, or by a syntax that is used only for secrets.
import { isReference, looksChosen, looksRandom } from "./randomness.ts";
import { VALUE } from "./span.ts";

export interface SecretPattern {
  name: string;
  /** Group 1, if there is one, is the context that stays; the rest of the match is the secret. */
  source: string;
  ignoresCase?: boolean;
  /** A further test of the secret. */
  accepts?(value: string): boolean;
  example: string;
  /**
   * Lower-case alternatives, joined by `|`, of which every match contains one. They rule out most texts in one scan.
   */
  cue: string;
}

const SAME_COMMAND = String.raw`[^\n;|&]{0,400}?`;

function token(name: string, cue: string, shape: RegExp, example: string): SecretPattern {
  return { name, cue, source: `(?<![A-Za-z0-9])(?:${shape.source})`, example };
}

/** A pattern for any literal value that follows the regular expression `context`. */
function after(name: string, cue: string, context: string, flags: string, example: string): SecretPattern {
  const accepts = (value: string): boolean => !isReference(value);
  return { name, cue, source: `(${context})(?:${VALUE})`, ignoresCase: flags === "i", accepts, example };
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
      cue: "://|@tcp|@unix",
      source: /(:\/\/[^\s/:@"']{0,200}:|\w:(?=[^\s/"':]{1,200}@(?:tcp|unix)\())[^\s/"']{1,500}(?=@[\w[$])/.source,
      accepts: (value) => !/^(?:\$[\w{(]|[<{]|\[redacted\]|(?:\*+|PASSWORD)$)/.test(value),
      example: `postgres://app:${filler(9)}@db/shop`,
    },
    {
      name: "token as the user of a URL",
      cue: "://",
      source: /(:\/\/)[\w-]{16,200}(?=(?::[^\s/@]{0,200})?@)/.source,
      accepts: looksRandom,
      example: `https://${filler(30)}@git.example.com/shop`,
    },
    after(
      "Authorization header",
      "authorization",
      String.raw`authorization["']?\s{0,9}[:=]\s{0,9}["']?` +
        String.raw`(?:[a-z-]{3,12} {1,9}(?=[^\s"']{12})|(?:bearer|basic|token) {1,9}|(?=[^\s"']{12}))`,
      "i",
      `curl -H 'Authorization: Basic ${filler(16)}' localhost`,
    ),
    {
      name: "Cookie header",
      cue: "cookie",
      source: /(\bcookie: {0,9}|--cookie ["'])(?=[\w.-]{1,100}=[^$\s])[^"'\n]+/.source,
      ignoresCase: true,
      example: `curl -H 'Cookie: session=${filler(16)}' localhost`,
    },
    after(
      "user and password",
      "curl|--user|--auth",
      String.raw`(?:\bcurl\b(?:[^\n;|&]|\\\n){0,400}? (?:-[a-zA-Z]{0,4}u|--user)[ =]?|--auth[ =])["']?[^\s:"']{0,200}:`,
      "",
      `curl -u admin:${filler(9)} localhost`,
    ),
    after(
      "short password flag",
      "mysql|mariadb|sshpass|login|redis-cli|mongo",
      String
        .raw`\b(?:(?:mysql|mariadb)[\w-]{0,10}(?= )${SAME_COMMAND} -p|sshpass -p ?|redis-cli(?= )${SAME_COMMAND} -a |` +
        String.raw`(?:(?<!(?:ssh|cargo|-[a-z]) )login|mongo(?:sh|dump|restore))(?= )${SAME_COMMAND} -p )`,
      "",
      `mysql -u root -p${filler(9)} shop`,
    ),
    after(
      "piped password",
      "-stdin|--with-token|sudo -s|passwd",
      String.raw`\b(?:echo|printf)(?: -n| ["']?%s["']?)? (?=[^\n|;&]{1,400}\|${SAME_COMMAND}` +
        String.raw`(?:--password-stdin|--with-token|sudo -S|\b(?:ch)?passwd\b))(?!-n |["']?%s)`,
      "",
      `echo ${filler(9)} | docker login --password-stdin`,
    ),
    after(
      "stored secret",
      "secret set|pass:",
      String.raw`\bsecret set ${SAME_COMMAND}(?:--body|--value|-b)[ =]| -pass(?:in|out|word)? pass:`,
      "",
      `gh secret set DEPLOY --body ${filler(9)}`,
    ),
    {
      name: "value beside its name, as in Kubernetes",
      cue: "value:|value\"|value'",
      source: String.raw`((?:pass(?:word|wd)?|secret|token|_key)["']?,?\s{0,40}["']?value["']?: ?)(?:${VALUE})`,
      ignoresCase: true,
      accepts: (value) => !isReference(value) && (looksRandom(value) || looksChosen(value)),
      example: `- name: DB_PASSWORD\n  value: ${filler(12)}`,
    },
    {
      name: "password of plain letters in a sentence",
      cue: "password |passphrase ",
      source: /(\bpass(?:word|phrase)(?: for [\w.@-]{1,30})? is:? ["'`]?)[a-z]{12,}(?![\w-])/.source,
      ignoresCase: true,
      // Long words that describe a password have these endings.
      accepts: (value) => !/(?:ed|ly|ing|ive|ble|[ea]nt|ous|[ao]ry|al|ion|less|ic|ate|text|where|ward)$/i.test(value),
      example: "the password is correcthorsestaple",
    },
    {
      name: "line of .pgpass",
      cue: String.raw`:\d{4,5}:[a-z_*]|:\*:`,
      source:
        /([\w*]:(?:\d{4,5}|\*)(?::(?:[A-Za-z_][\w.@-]{0,62}|\*)){2}:)(?:\\.|[^\s:\\]){1,200}?(?=["']?(?:\s|$))/.source,
      // The last field of an IPv6 address is no password.
      accepts: (value) => !isReference(value) && !/^[0-9a-f]{1,4}(?:\/\d+)?$/.test(value),
      example: `db:5432:shop:app:${filler(9)}`,
    },
    after(
      "entry of .netrc",
      String.raw`password\s`,
      String
        .raw`\b(?:(?:machine\s{1,9}\S{1,200}|default)\s{1,20}login\s{1,9}\S{1,200}|machine [\w-]{1,63}\.\S{1,200})` +
        String.raw`\s{1,20}(?:account \S{1,200}\s{1,20})?password[ \t]{1,9}`,
      "",
      `machine example.com\n  login app\n  password ${filler(9)}`,
    ),
    after(
      "SQL password",
      "password '|identified ",
      String.raw`\b(?:password|identified (?:with \w{1,40} )?by) (?='\S)`,
      "i",
      `ALTER USER app PASSWORD '${filler(9)}'`,
    ),
  ];
}
