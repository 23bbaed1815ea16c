import { statOf } from "../../core/files.ts";
import { withDatabase } from "../shared/database.ts";

/** The agent edits its to-do list with SQL, so only the session's database knows how it stands. */
export async function openTodosIn(folder: string): Promise<string[] | undefined> {
  const path = `${folder}/session.db`;
  if (!statOf(path)?.size) return undefined;
  try {
    const rows = await withDatabase(path, (snapshot) => snapshot.rows("todos", "status IS NOT ?", "done"));
    return rows.map(({ title }) => String(title));
  } catch {
    // The agent may have changed or dropped the table, which must not hide the conversation.
    return undefined;
  }
}
