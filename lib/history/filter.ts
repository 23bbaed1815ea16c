/** Whether `history.filter` hides this command. */
export function isFiltered(_command: string): Promise<boolean> {
  return Promise.resolve(false);
}
