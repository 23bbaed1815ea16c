export function keepDueSessions(): Promise<void> {
  return Promise.resolve();
}
