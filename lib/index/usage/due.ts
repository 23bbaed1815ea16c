import type { Index } from "../db/database.ts";

export function isUsageDue(index: Index): boolean {
  return index.value("SELECT 1 FROM usage_due LIMIT 1") !== undefined;
}
