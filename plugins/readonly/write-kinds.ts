import type { Refusal } from "../../src/core/index.ts";

/** Each write kind of `[readonly.allow]`, with its effect. Matchers try the kinds in this order. */
const WRITE_EFFECTS = {
  like: "like, vote or rate",
  comment: "comment or reply",
  post: "publish something",
  share: "share something",
  follow: "follow, subscribe or join",
  message: "send a message",
  upload: "upload a file",
  cart: "change a cart",
  order: "order or book",
  pay: "pay",
  account: "sign up, sign in or out, or change an account",
  delete: "delete something",
  edit: "save a change",
  submit: "send data to the site",
} as const;

export type WriteKind = keyof typeof WRITE_EFFECTS;

export const WRITE_KINDS = Object.keys(WRITE_EFFECTS) as WriteKind[];

export interface DetectedWrite {
  kind: WriteKind;
  /** Why it is classified as a write, as a phrase for the refusal message. */
  evidence: string;
}

export const createWriteRefusal = (subject: string, { kind, evidence }: DetectedWrite): Refusal => ({
  kind,
  reason: `Read-only: ${subject} was refused, because it would ${WRITE_EFFECTS[kind]} (${evidence}).`,
  hint: `Continue with read-only steps, or leave this step to a person. Only the operator can allow "${kind}" for an origin, in jev-bridge.toml.`,
});

/** Returns a function that finds the first kind whose phrases match a text. Patterns are compiled on first use. */
export function createKindMatcher(
  phrasesByKind: Partial<Record<WriteKind, string[]>>,
  compilePattern: (...phraseLists: string[]) => RegExp,
) {
  let entries: { kind: WriteKind; pattern: RegExp }[] | undefined;
  return (text: string): WriteKind | undefined => {
    entries ??= WRITE_KINDS.flatMap((kind) =>
      phrasesByKind[kind] ? [{ kind, pattern: compilePattern(...phrasesByKind[kind]) }] : [],
    );
    return entries.find(({ pattern }) => pattern.test(text))?.kind;
  };
}
