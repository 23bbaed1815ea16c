// Values without a name. One is taken for a secret when it looks random and the words around it speak of secrets.
import {
  isLongHex,
  isReference,
  isUuid,
  looksChosen,
  looksGenerated,
  looksLikeGeneratedPassword,
} from "./randomness.ts";
import { endOf, type Span } from "./span.ts";

/**
 * Where a digit meets a letter, or the case changes often. Ordinary words have neither. Each match starts with a digit
 * or a capital, so that the scan passes quickly over the rest.
 */
const UNUSUAL =
  /\d(?:(?<=[A-Za-z][_!#$^*+~-]?\d)|[_!#$^*+~-]?[A-Za-z])|[A-Z](?<=[a-z].)[A-Z]{0,2}[a-z]{1,2}[A-Z]{1,3}[a-z]{1,2}[A-Z]/g;
/** Slashes and dots belong to a word, so that paths and file names are judged as a whole. */
const IN_WORD = /[\w+/.!#$^*~-]/;
const REST_OF_WORD = new RegExp(`${IN_WORD.source}*={0,2}`, "y");
const CONTEXT_LENGTH = 160;
const SENTENCE_END = /\n|&&|; |\. /;

const PASSWORD_WORD =
  String.raw`\b(?:pass(?:w(?:or)?d|wort|phrase|code)?|pwd?|kennwort|wachtwoord|mot de passe|senha)\b|` +
  "contraseña|hasło|пароль|비밀번호|비번|암호|パスワード|密码|密碼";
const KEY_WORD =
  String.raw`(?:token|secret|(?:api|access|\b|_)key|credential|bearer|login|\bauth|jeton|clave|\bpat)s?\b|` +
  "schlüssel|clé|токен|ключ|토큰|키|トークン|キー|令牌|密钥";
/** What may stand between a word and its value: "is", "ist", "for staging:", a particle, signs. */
const LINK = String.raw`[^\sA-Za-z0-9]{0,3}(?: (?:for|of|to|on)(?: [\w.@-]{1,30}){1,3}(?=:| is))?` +
  String.raw`(?: (?:is|ist|est|es|é|was|to|as|be|now|here|lautet)\b){0,2}[\s:=："'\x60*-]{0,6}$`;
const NAMED_PASSWORD = new RegExp(`(?:${PASSWORD_WORD})${LINK}`, "i");
const NAMED_KEY = new RegExp(`(?:${KEY_WORD})${LINK}`, "i");
const SPEAKS_OF_KEYS = new RegExp(`${PASSWORD_WORD}|${KEY_WORD}|passw|netrc`, "i");
const SPEAKS_OF_LOGIN =
  /pass|pwd|log ?-?[io]n|sign.?in|user|admin|root\b|cred|account|identified|auth|secur|crypt|unlock|wi-?fi|psk|sudo|connect|basic/i;
/** Words before a value that make it the name of something. */
const NAMES_A_THING = new RegExp(
  String.raw`(?:commit|sha-?\d*|md5|sum|digest|hash|etag|rev|revision|fingerprint|\bid|[a-z_-]id|-keys?|uuid|version|` +
    String
      .raw`build|trace|request|pod|container|image|branch|tag|session|order|job|run|\bin|since|\bat)\b[\s:="'@#-]{0,4}$`,
  "i",
);
const PASSWORD_PLACE = new RegExp([
  // After -p or /p:
  String.raw`\s-[A-Za-z]{0,3}[pPwWakN] ?["']?$|\s/[pP]:$`,
  // After user: or user% or user, or user /
  String.raw`[\s"'=][\w.@\\-]{1,60}(?:[:%,]| / )$`,
  // After an address and a user
  String.raw`://\S+ \w[\w.@-]{1,60} ["']?$`,
].join("|"));

export function randomSecrets(text: string): Span[] {
  const spans: Span[] = [];
  let done = 0;
  for (let unusual; (unusual = UNUSUAL.exec(text));) {
    const within = unusual.index;
    if (within < done) continue;
    const index = REST_OF_WORD.lastIndex = within - endOf(text.slice(done, within), IN_WORD).length;
    const [word] = REST_OF_WORD.exec(text)!;
    done = index + word.length;
    if (word.length < 6) continue;
    // Leave out a leading flag or `user/`, the full stop of a sentence, and Markdown's stars.
    const [, lead, value] = /^(-[A-Za-z]|\*\*|[a-z_]{2,30}\/(?=[^/]+$))?(.*?)(?:\.{1,3}|\*\*)?$/s.exec(
      word.slice(0, 4096),
    )!;
    const start = index + (lead?.length ?? 0);
    const end = start + value.length;
    if (value.length < 6 || isReference(value)) continue;
    const before = text.slice(Math.max(0, start - CONTEXT_LENGTH), start);
    if (isSecret(value, before, text.slice(end, end + CONTEXT_LENGTH))) spans.push({ start, end });
  }
  return spans;
}

function isSecret(value: string, earlier: string, later: string): boolean {
  const isKeyLike = isLongHex(value) || isUuid(value);
  const isGenerated = !isKeyLike && looksGenerated(value) && !/\.[a-z]{1,4}$|^tmp\./.test(value);
  if (looksChosen(value) && !earlier.endsWith("/") && NAMED_PASSWORD.test(earlier)) return true;
  if (!isKeyLike && !isGenerated) return false;

  // The context is the sentence, or the pipeline, without the files and addresses that it names.
  const [before, after] = [earlier.split(SENTENCE_END).at(-1)!, later.split(SENTENCE_END, 1)[0]];
  if (/\/$/.test(before) || /^[/@]/.test(after)) return looksLikeGeneratedPassword(value) && isInLogin(before, after);
  if (NAMES_A_THING.test(before) && !/(?:log|sign) in\W*$/i.test(before)) return false;
  if (/\bgit (?!config|clone|remote)|\bgpg |\dsum\b|checksum/.test(before) && isKeyLike) return false;
  if (NAMED_KEY.test(earlier)) return true;
  const around = `${before} ${after}`.split(/[ ()]/).filter((word) => !/\w\.[a-z]{2,4}\b/.test(word)).join(" ");
  if (looksLikeGeneratedPassword(value) && !/^[a-z]{2,8}_/.test(value)) {
    if (PASSWORD_PLACE.test(before) || SPEAKS_OF_LOGIN.test(around) || SPEAKS_OF_KEYS.test(around)) return true;
  }
  // Commits, checksums and records have ids of these forms, so a telling word nearby is not enough to mask one.
  const isUsualId = isUuid(value) || [40, 64].includes(value.length);
  const isHandedOver = /\s--?[\w-]+[ =]["']?$|[:=] ?["']?$/.test(before) || /^["']? ?\||^ (?:is|as) /.test(after) ||
    /(?:token|secret|key)s? (?:add|put|set|create) /i.test(before);
  return value.length >= 16 && SPEAKS_OF_KEYS.test(around) && (isHandedOver || !isUsualId) && !isUuid(value);
}

/** `user/VALUE@host` and `user:VALUE@host`, as database clients take them, and `log in as admin/VALUE`. */
function isInLogin(before: string, after: string): boolean {
  return /(?:^|[\s"'=:])\w{1,60}[/:]$/.test(before) && (after.startsWith("@") || SPEAKS_OF_LOGIN.test(before));
}
