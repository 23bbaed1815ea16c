type Kind = "command" | "edit";

/** What a search of outputs or diffs looks for. Its reader need give nothing but the steps that may have it. */
export interface Sought {
  kinds: Kind[];
  /** False if no output or diff that is wholly within this stretch of JSON can match. */
  mayBeIn(json: Uint8Array): boolean;
}

/** A little of the JSON around a string in a transcript. */
export interface Surroundings {
  /** Up to its opening quote, and from its closing one on, without those quotes. */
  before: string;
  after: string;
  /** The start of its line, if that is known. It takes longer to find. */
  lineHead(): string;
}

/** True if a string is surely no part of a detail of this kind. When in doubt it is false, which only costs time. */
export type IsNoDetail = (kind: Kind, string: Surroundings) => boolean;
