import { CONTROL } from "../../core/text.ts";

const UNSAFE = new RegExp(CONTROL, "g");

/** Makes text safe to print. Newlines and tabs stay, and other control characters become a symbol such as ␛. */
export function cleanBlock(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNSAFE, (char) => {
    const code = char.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : "\ufffd";
  });
}

/** Like `cleanBlock`, with newlines and tabs turned into spaces. */
export function cleanLine(text: string): string {
  return cleanBlock(text.replace(/[\t\n\r]\s*/g, " "));
}

/** One line of `--json` output, with every character that `cleanBlock` would replace escaped instead. */
export function jsonLine(value: unknown): string {
  const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value).replace(UNSAFE, escape)}\n`;
}
