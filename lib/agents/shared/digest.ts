/** A text's hash in hex, by which some agents name a directory's folder. */
export function digestOf(algorithm: "md5" | "sha256", text: string): string {
  // Loaded here because an import would slow every command and hook. Web Crypto has no MD5.
  // deno-lint-ignore no-process-global
  return process.getBuiltinModule("node:crypto").createHash(algorithm).update(text).digest("hex");
}
