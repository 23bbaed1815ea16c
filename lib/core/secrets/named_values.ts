// Values that are given a name: `NAME=VALUE`, `"name": "VALUE"`, `--name VALUE` and `<name>VALUE</name>`.
import { isReference, isUuid, looksChosen, looksRandom } from "./randomness.ts";
import { endOf, type Span, spanOfValue, VALUE } from "./span.ts";

const TELLING_WORD = /pass|pwd|token|secret|key|credential|auth|pat\b|session|salt|sig|_pw\b/gi;
const NAME_LENGTH = 60;
const JUDGED_LENGTH = 64;
const AFTER_NAME = new RegExp(
  String
    .raw`([\w.-]{0,${NAME_LENGTH}})(=(?![=>])|\\?["']?\]? {0,9}(?::=|=>|=(?!=)|:(?!:)|：) {0,9}|>|["']? {1,9})(?=(${VALUE}))`,
  "dy",
);

const PASSWORD = /(?:passw(?:or)?d|passphrase|[a-z\d]_pass|(?:store|key)pass|(?:_|pg|^db)pwd|_pw)$/;
const SECRET = new RegExp(
  "(?:token|secret|secret_key_base|(?:api|access|secret|private|signing|encryption|master|license|account|auth|" +
    "app|service|client|subscription)_?key)$",
);
/** Tokens that parsers, language models and paging use. */
const NO_SECRET =
  /(?:^|_)(?:pad|eos|bos|unk|sep|cls|mask|stop|start|end|next|page|last|max|no|existing|public|publishable)_[a-z]+$/;
const MAYBE_SECRET =
  /(?:^|_)(?:\w*(?:passw(?:or)?d|token|secret|apikey)|passphrase|pass|pwd|pat|key|credentials?|auth|salt|sig|signature|session_?(?:id)?)(?:_|$)/;
/** Names that say something about a secret instead of holding it. */
const ABOUT_SECRET = new RegExp(
  "_(?:file|path|dir|url|uri|endpoint|host|name|id|arn|ref|type|version|hash|digest|fingerprint|prefix|algorithm)$|" +
    "(?:^|_)(?:cache|sort|primary|foreign|partition|idempotency|public|pub|host|object|row|gpg|recv|s3)_keys?$",
);

/** Finds the values whose name says that they are secret. The vaguer the name, the more random the value must look. */
export function namedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  let done = 0;
  for (let word; (word = TELLING_WORD.exec(text));) {
    const { index } = word;
    if (index < done) continue;
    AFTER_NAME.lastIndex = index;
    const found = AFTER_NAME.exec(text);
    if (!found) continue;
    const [, end, sign] = found;
    // Most of these words are only part of a sentence, and name no value.
    if (sign === " " && !/[-_:.A-Z]|set/.test(text.slice(Math.max(0, index - 12), index + end.length))) continue;
    const before = text.slice(Math.max(0, index - 2 * NAME_LENGTH), index);
    const name = endOf(before, /[\w.-]/) + end;
    const span = spanOfValue(text, found.indices![3]!);
    done = index + end.length;
    const beforeName = before.slice(0, before.length - name.length + end.length);
    if (!isSecret(name, sign, found[3], span.value.slice(0, JUDGED_LENGTH), beforeName)) continue;
    done = span.end;
    spans.push(span);
  }
  return spans;
}

/**
 * `sign` is what stands between the name and the value, `written` is the value with its quotes, and `before` is the
 * text before the name.
 */
function isSecret(typedName: string, sign: string, written: string, value: string, before: string): boolean {
  const snakeCase = typedName.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase().replace(/[.-]/g, "_");
  const name = snakeCase.replace(/^_+|_?\d+$/g, "");
  const isFlag = typedName.startsWith("-") && sign.trim() === "";
  const isSetByName = /\b(?:set|set -[gxU]{1,3}|setenv|setx|ENV) ["']?\S*$/.test(before);
  if (/^["']? +$/.test(sign) && (!(isFlag || isSetByName) || /^[-<>]/.test(written))) return false;
  if (sign === ">" && (!before.endsWith("<") || !/^\w/.test(value))) return false;
  // In a search for "token=", the quote that follows ends the string.
  const closesQuote = before.at(-1 - endOf(before, /[\w?&^./:=-]/).length) === written[0] && !/["']/.test(sign) &&
    /^.(?![^\s),;|+])/.test(written);
  if (closesQuote || value.startsWith("pass:") || isReference(value) || NO_SECRET.test(name)) return false;

  const isRandom = looksRandom(value);
  const isAssigned = sign === "=" || isFlag || isSetByName || sign === ">";
  const isQuoted = /^\\?["']/.test(written);
  const isVariable = !isQuoted && /^[a-z_]*(?:key|token|secret|password)$/i.test(value) &&
    (written.endsWith(",") || /[(,] ?$/.test(before));
  if (PASSWORD.test(name)) {
    // In forms and translation files, the value of `password` is only a label.
    const isLabel = !isAssigned && /\s|^password$/i.test(value);
    return !isLabel && !isVariable && (isAssigned || isQuoted || looksChosen(value) || /^[a-z]{12,}$/.test(value));
  }
  if (SECRET.test(name)) {
    if (isRandom || isUuid(value)) return true;
    // `--secret` takes the name of a stored secret, and a bare `token:` is usually a parser's.
    if (typedName === "--secret" || (!isAssigned && name === "token")) return false;
    return !isVariable && (isAssigned || (isQuoted ? !/\s/.test(value) : looksChosen(value)));
  }
  if (name.endsWith("secret_id")) return isRandom;
  // Many programs print a session's id. Only in a cookie is it a credential.
  const isSession = /session/.test(name) && (sign !== "=" || isUuid(value) || typedName.startsWith("-"));
  if (!MAYBE_SECRET.test(name) || ABOUT_SECRET.test(name) || isSession) return false;
  const holdsStrongWord = /pass|token|secret|api_?key/.test(name);
  return isRandom || (holdsStrongWord && (looksChosen(value) && !/^\d[:,]/.test(value) || /^[a-z]{12,}$/.test(value)));
}
