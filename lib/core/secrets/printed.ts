// Masks output by the command that printed it: `hunter2` does not look secret, but `printenv DB_PASSWORD` says it is.
import { MASK } from "./mask.ts";
import { looksChosen, looksRandom } from "./randomness.ts";

const CUE = /pass|pwd|_pw|_pat|secret|token|key|cred|vault|\bop |\bbw |decrypt|id_[rde]/i;
const SECRET_NAME = String.raw`(?:\w*(?:passw(?:or)?d|passphrase|secret|token|api_?key|credentials?)|` +
  String.raw`\w+_(?:pass|pwd|pw|pat|key)|secret_key_base)(?:_?\d+|_(?:prod|live|test|dev|staging|value))?\b`;
/** Matches a prefix that runs the command after it, such as `sudo` or `ssh HOST`. */
const WRAPPER = String.raw`(?:(?:\w+=\S*|then|do|else|command|time) +){0,9}` +
  String.raw`(?:(?:sudo|env|ssh|docker|podman|kubectl|npx|(?:ba|z)?sh) (?:.{0,200}? )?["']?)?(?:\S*/)?`;
const PRINTERS = [
  String.raw`printenv (?:\w+ )*${SECRET_NAME}`,
  String.raw`(?:echo|printf|print|Write-\w+) .*\$(?:env:|\{)?${SECRET_NAME}(?!:?\+)`,
  String.raw`(?:heroku config:get|(?:git|npm) config|aws configure get|terraform output) .*?\b${SECRET_NAME}$`,
  String.raw`(?:go)?pass (?:show |otp |\S+/)|(?:op read|op item get .*--(?:fields?|reveal)|bw get|lpass show)\b`,
  String.raw`(?:gh|glab|fly|flyctl|heroku) auth[ :]token|gcloud .*(?:secrets versions access|print-\w+-token)`,
  String.raw`(?:vault|bao) (?:(?:kv get|read) .*-field|print token)|doppler secrets get|secret-tool lookup|keyring get`,
  String.raw`aws .*(?:get-secret-value|get-login-password|--with-decryption)|az .*(?:secret show|get-access-token)`,
  String.raw`security find-\w+-password .*-[wg]\b|kubectl .*(?:get secrets? .*(?:jsonpath|template)|create token)`,
  String.raw`(?:cat|head|tail|sed) .*(?:\bid_(?:rsa|dsa|ecdsa|ed25519)(?![\w.])|/run/secrets/|[./_-]token$)`,
];
/** Programs that pass on what is piped into them. */
const PASSES_ON = /^\s*(?:head|tail|cat|tee|tr|cut|sed|awk|grep|jq|base64|xargs(?: echo)?\s*$)/;
const PRINTS_NOTHING = /^(?:cd|export|set|source|\.|exit|true|false)(?: |$)|^\w+=\S*$/;
const COMPLAINT = /^(?:error|fatal|warning|usage|(?:ba|z)?sh|cat|head|tail|sed)\b[^:]{0,20}: |^\[ERROR\] /i;

/** Compiled at first use. */
let printer: RegExp | undefined;

/** The pipelines of a command line that may print something. */
function pipelinesOf(command: string): string[] {
  // What a substitution prints goes to the command around it, which shows it only if that is `echo`.
  const opened = command.replace(/\\\n/g, " ").replace(/\becho "?\$\(([^()]*)\)"?/g, "$1");
  return opened.split(/&&|\|\||[;\n]/).map((part) => part.trim().replace(/^[({] */, ""))
    .filter((part) => part && !PRINTS_NOTHING.test(part));
}

function isPrinter(pipeline: string): boolean {
  const [first, ...later] = pipeline.replace(/ 2> ?\S+/g, "").split("|");
  printer ??= new RegExp(`^${WRAPPER}(?:${PRINTERS.join("|")})`, "i");
  return printer.test(first.trim().slice(0, 1000)) && later.every((stage) => PASSES_ON.test(stage)) &&
    !/ >>? ?(?!\/dev\/(?:std|tty))[^\s&"']+\s*$/.test(later.at(-1) ?? first);
}

/** Whether a command asks for a secret to be printed, as `printenv DB_PASSWORD` and `gh auth token` do. */
export function printsSecret(command: string): boolean {
  return CUE.test(command) && pipelinesOf(command).some(isPrinter);
}

/**
 * Masks the output of a command that prints a secret, apart from error messages. If the command line also printed other
 * things, only lines of one word and words that could be secrets are masked.
 */
export function maskPrinted(command: string, printed: string): string {
  if (!printsSecret(command)) return printed;
  const isAllSecret = pipelinesOf(command).every(isPrinter);
  const maskWord = (word: string): string => looksChosen(word) || looksRandom(word) ? MASK : word;
  return printed.replace(/\S.*/g, (line) => {
    const isValue = !COMPLAINT.test(line) && (isAllSecret || !/\s/.test(line.trimEnd()));
    return isValue ? MASK : line.replace(/\S+/g, maskWord);
  }).replace(/(?:\[redacted\]\r?\n)+(?=\[redacted\])/g, "");
}
