// Judges a value by its own characters, without the text around it.

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
/** A variable, a substitution, a template, a format, or what stands where a secret was. */
const REFERENCE = /^(?:\$[\w{(]|\$[?#]$|[`<{]|%\w+%|%[sd](?!\w)|\[redacted\]|\*{3}|\*$|x{4,}$|your[_-]|\.{3}|…)/i;
const SETTING =
  /^(?:true|false|null|none|nil|undefined|yes|no|on|off|\d{1,3}|[~^]?\d{1,3}(?:\.\d{1,3}){1,2}|str|string|required|optional)[,.]?$/i;
const CODE = /^(?:[a-z_][\w.]*[([]|(?:os|process|env|config|settings|self|this|args|opts|options|req|var|ENV)\.\w)/;
const PATH = /^(?:\.{1,2}|~)?\/|^\w+:\/\//;

/**
 * True for a value that only refers to a secret or says something about one: `$TOKEN`, `true`, `getToken()`, a path.
 */
export function isReference(value: string): boolean {
  // Base64 can start with a slash too.
  const isPath = PATH.test(value) && !(/^[\w+/=]{24,}$/.test(value) && looksGenerated(value));
  return value === "" || isPath || REFERENCE.test(value) || SETTING.test(value) || CODE.test(value);
}

export function isUuid(value: string): boolean {
  return UUID.test(value);
}

/** Sixteen hexadecimal digits or more. Only the context can tell such a key from a checksum. */
export function isLongHex(value: string): boolean {
  return /^(?:0x)?[0-9a-f]{16,}$/i.test(value) && /\d/.test(value) && /[a-f]/i.test(value);
}

function couldBeWord(piece: string): boolean {
  return /^[A-Za-z]{4,14}$/.test(piece) && !/[^aeiouy]{4}|q[^u]|[jqvxz][^aeiouycpt]|^[^aeiouys]{3}/i.test(piece);
}

/** Names are made of words and numbers, as `utf8ToBase64` is. A generated value falls apart into shorter pieces. */
export function looksGenerated(value: string): boolean {
  const pieces = value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const length = pieces.join("").length;
  const inWords = pieces.filter(couldBeWord).join("").length;
  // Dates, versions and host names have many pieces too, but few of those touch each other.
  const joints = pieces.length - (value.match(/[A-Za-z0-9]+/g) ?? []).length;
  const hasDigit = /\d/.test(value);
  return length >= 8 && inWords < length * 0.45 && joints >= Math.max(hasDigit ? 3 : 5, Math.min(length, 40) / 6);
}

export function looksRandom(value: string): boolean {
  return isLongHex(value) || looksGenerated(value);
}

/** Whether a value looks generated and mixes both cases. Passwords do, while ids and checksums rarely do. */
export function looksLikeGeneratedPassword(value: string): boolean {
  return /[a-z]/.test(value) && /[A-Z]/.test(value) && looksGenerated(value);
}

/** Whether a value could be a password that a person chose: it has letters, and a digit or a symbol. */
export function looksChosen(value: string): boolean {
  const isTerm = /^(?:sha|md|aes|rsa|argon|pbkdf|base|utf|oauth|line|v)-?\d|^[a-z]+(?:-[a-z\d]+){2,}$|^\d+[a-z]+$/i;
  const isPlace = /\.[a-z]{1,4}(?::\d+)*$|::|^[\w.-]+(?:\/[\w.-]+)+$/;
  return value.length >= 6 && /\p{L}/u.test(value) && /\d|\w[!@#$%^&*+]+\w/.test(value) &&
    (looksGenerated(value) || !(isTerm.test(value) || isPlace.test(value)));
}
