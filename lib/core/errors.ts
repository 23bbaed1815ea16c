/** A failure that the user can act on: printed as one line, without a stack trace. */
export class UserError extends Error {
  constructor(message: string, readonly exitCode: number = 1) {
    super(message);
  }
}

/** A command line that cannot be understood. */
export class UsageError extends UserError {
  constructor(message: string) {
    super(message, 2);
  }
}

/** The text of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Like `messageOf`, without the system's error number and path. Use it in a message that already names the file. */
export function causeOf(error: unknown): string {
  return messageOf(error).replace(/ \(os error.*/s, "");
}

/** True when a path does not exist, also because a file stands where one of its folders should be. */
export function isMissing(error: unknown): boolean {
  return error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
}

/** The result of `action`, or undefined when the path it uses does not exist. */
export function unlessMissing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** The result of `action`, or undefined when we have no permission for the path it uses. */
export function unlessForbidden<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied) return undefined;
    throw error;
  }
}
