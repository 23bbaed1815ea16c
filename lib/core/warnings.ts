const warnings = new Set<string>();

/** Notes a problem that does not stop the work. Commands print these once, at the end; hooks log them. */
export function warn(message: string): void {
  warnings.add(message);
}

export function takeWarnings(): string[] {
  const taken = [...warnings];
  warnings.clear();
  return taken;
}
