/** What the user typed, without the preamble that editors put before it. */
export function typedText(text: string): string {
  const request = text.startsWith("# ") ? /^## My request(?: for Codex)?:/m.exec(text) : null;
  return (request ? text.slice(request.index + request[0].length) : text).trim();
}
