import QuickLRU from "quick-lru";
import type { SecretStore } from "../core/index.ts";
import { mapStrings } from "../util/index.ts";
import { findPrintedSecrets } from "./secret-formats.ts";
import { isSecretParameter } from "./secret-names.ts";
import { type TextRange, ValueIndex } from "./secret-values.ts";

export const MASK = "[redacted]";
const MAX_OBSERVED_VALUES = 500;

const PARAMETER = /([?&#;](?:amp;)?)([\w.%[\]-]{1,64})=([^\s&#"'<>\\)]+)/g;
const USER_INFO = /(\b[a-z][a-z\d+.-]{1,12}:\/\/)[^\s/?#@:"]{0,200}:[^\s/?#@"]{1,200}@/gi;
const JWT_OR_BEARER_TOKEN =
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}|(?<=\bBearer )(?=[\w.~+/-]*\d)[\w.~+/-]{16,}=*/g;

function maskUrlTokens(text: string): string {
  let masked = text.includes("@") ? text.replace(USER_INFO, `$1${MASK}@`) : text;
  if (text.includes("eyJ") || text.includes("Bearer")) masked = masked.replace(JWT_OR_BEARER_TOKEN, MASK);
  return masked.replace(PARAMETER, (match, separator: string, name: string, value: string) =>
    isSecretParameter(name, value) ? `${separator}${name}=${MASK}` : match,
  );
}

/** Overlapping ranges get one mask. */
function maskRanges(text: string, ranges: TextRange[]): string {
  if (ranges.length === 0) return text;
  let masked = "";
  let offset = 0;
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    if (start >= offset) masked += text.slice(offset, start) + MASK;
    offset = Math.max(offset, end);
  }
  return masked + text.slice(offset);
}

const listEncodings = (value: string) => [
  value.toWellFormed(),
  encodeURIComponent(value.toWellFormed()),
  new URLSearchParams({ v: value }).toString().slice(2),
  value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
  JSON.stringify(value).slice(1, -1),
];

/** Masking a short or plain word everywhere would corrupt page text and reveal the word. */
const isPlain = (value: string) => value.length < 6 || /^[a-z]{6,9}$/.test(value);

/** Masks known secret values, tokens in URLs, and printed secrets of known formats. */
export class Secrets implements SecretStore {
  private readonly permanentValues = new Set<string>();
  private readonly observedValues = new QuickLRU<string, true>({ maxSize: MAX_OBSERVED_VALUES });
  /** Rebuilt on the first use after a value is added. */
  private index: ValueIndex | undefined;

  add(value: string, evenIfPlain = false): void {
    if (!value || (isPlain(value) && !evenIfPlain) || this.permanentValues.has(value)) return;
    this.permanentValues.add(value);
    this.index = undefined;
  }

  addObserved(value: string): void {
    if (isPlain(value) || this.observedValues.get(value)) return;
    this.observedValues.set(value, true);
    this.index = undefined;
  }

  /** Returns a copy with every string masked. */
  redact<T>(value: T): T {
    const labeledValues = new Set<string>();
    const redacted = mapStrings(value, (text) => {
      const masked = this.maskKnown(text);
      const printed = findPrintedSecrets(masked);
      for (const labeledValue of printed?.labeledValues ?? []) labeledValues.add(labeledValue);
      return maskUrlTokens(printed ? maskRanges(masked, printed.ranges) : masked);
    });
    if (labeledValues.size === 0) return redacted;
    // Another string, such as a field's value, may contain the same secret without its label.
    for (const labeledValue of labeledValues) this.addObserved(labeledValue);
    return mapStrings(redacted, (text) => this.maskKnown(text));
  }

  /** Masks only the values that were added. Every outgoing string passes here, so lone surrogates are replaced too. */
  maskKnown(rawText: string): string {
    const text = rawText.toWellFormed();
    if (this.permanentValues.size + this.observedValues.size === 0) return text;
    this.index ??= new ValueIndex(
      new Set([...this.permanentValues, ...this.observedValues.keys()].flatMap(listEncodings)),
    );
    return maskRanges(text, this.index.findRanges(text));
  }
}
