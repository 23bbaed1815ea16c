import { statOf } from "../../core/files.ts";
import { withDatabase } from "../opencode/database.ts";

const OPEN_TODOS = "SELECT title FROM todos WHERE status IS NOT 'done' ORDER BY rowid";

/** The agent edits its to-do list with SQL, so only the session's database knows how it stands. */
export async function openTodosIn(folder: string): Promise<string[] | undefined> {
  const path = `${folder}/session.db`;
  if (!statOf(path)?.size) return undefined;
  try {
    return await withDatabase(path, (database) => database.prepare(OPEN_TODOS).all().map(({ title }) => String(title)));
  } catch {
    // The agent may have changed or dropped the table, which must not hide the conversation.
    return undefined;
  }
}
