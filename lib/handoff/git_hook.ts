/** `xmarks-hook git ARGS…` */
export function onGitHook(_args: string[]): Promise<void> {
  return Promise.resolve();
}
