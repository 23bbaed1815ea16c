/** What stands for the transcript's path of a session in a database. No such file exists. */
export function transcriptName(database: string, id: string): string {
  return `${database}#${id}`;
}

export function databaseOf(transcript: string): string {
  return transcript.slice(0, transcript.lastIndexOf("#"));
}
