import { hash } from "node:crypto";
import QuickLRU from "quick-lru";

const MAX_SHAPES = 300;
const MAX_SAMPLES_PER_SHAPE = 8;
const MAX_TOKENS = 2000;
const TOKEN = /[\p{L}\p{M}\p{N}_.-]+/gu;
/** The value after one of these selects an operation, so it is never a counter. */
const OPERATION_KEY = /^(?:op|opcode|type|cmd|command|action|method|code|event|kind|doc_?id|query_?id|\w*hash)$/i;
/** Its value may be a counter in base 36. */
const SEQUENCE_KEY = /^_*(?:req|seq\w*|cursor|since|offset|ack)$/i;
const MAX_BINARY_HEARTBEAT_BYTES = 10;
/** Timestamps and nonces are at least this long. */
const MIN_NONCE_LENGTH = 10;

interface Sample {
  tokens: string[];
  /** The indexes of the tokens that have differed between occurrences. */
  variableIndexes: Set<number>;
  count: number;
}

/** A request or a socket frame. */
export interface Message {
  method: string;
  url: string;
  body: string;
}

/** Splits a message into its tokens and the punctuation between them. */
function tokenize({ method, url, body }: Message): { shape: string; tokens: string[] } {
  const [endpoint, query = ""] = url.split("?", 2);
  const tokens: string[] = [];
  const punctuation = `${query} ${body}`.replace(TOKEN, (token) => {
    if (tokens.length >= MAX_TOKENS) return token;
    tokens.push(token);
    return "#";
  });
  return { shape: hash("sha1", `${method} ${endpoint} ${punctuation}`), tokens };
}

const isNonce = (token: string) => token.length >= MIN_NONCE_LENGTH && /\d/.test(token);

/** Returns the indexes at which `tokens` differs from `sample`, or undefined if a difference is not a counter's. */
function findCounterIndexes(sample: Sample, tokens: string[]): number[] | undefined {
  const indexes = tokens.flatMap((token, index) => (token === sample.tokens[index] ? [] : index));
  const isVariable = (index: number) => {
    const [before = "", after = "", key = ""] = [sample.tokens[index], tokens[index], tokens[index - 1]];
    const isCounter = (token: string) => /\d/.test(token) || (SEQUENCE_KEY.test(key) && token.length <= 3);
    if (!isCounter(before) || !isCounter(after) || OPERATION_KEY.test(key)) return false;
    // A small number that leads the message, or that has been constant, is an operation code or a flag.
    const isCode = (index === 0 || sample.count > 1) && before.length <= 2 && !SEQUENCE_KEY.test(key);
    return sample.variableIndexes.has(index) || !isCode;
  };
  return indexes.every(isVariable) ? indexes : undefined;
}

/** The text by which a binary frame is compared. Only a very short one may differ, in all but its type bytes. */
export function describeBinaryFrame(bytes: Buffer): string {
  const content = bytes.length <= MAX_BINARY_HEARTBEAT_BYTES ? bytes.subarray(0, 2) : bytes;
  return `code ${bytes.length} hash ${hash("sha1", content)}`;
}

/** A bounded set of messages that recognizes their repetitions, as in heartbeats, polls and retries. */
export class TrafficPatterns {
  private readonly samplesByShape = new QuickLRU<string, Sample[]>({ maxSize: MAX_SHAPES });

  add(message: Message): void {
    const { shape, tokens } = tokenize(message);
    const samples = this.samplesByShape.get(shape) ?? [];
    for (const sample of samples) {
      const indexes = findCounterIndexes(sample, tokens);
      if (!indexes) continue;
      for (const index of indexes) sample.variableIndexes.add(index);
      sample.count++;
      return;
    }
    const sample = { tokens, variableIndexes: new Set<number>(), count: 1 };
    this.samplesByShape.set(shape, [sample, ...samples].slice(0, MAX_SAMPLES_PER_SHAPE));
  }

  /** True if `message` differs from an added one only in counters, timestamps and nonces. */
  hasSimilar(message: Message): boolean {
    return this.hasSample(message, (sample, tokens) => findCounterIndexes(sample, tokens) !== undefined);
  }

  /** True if `message` differs from an added one only in timestamps and nonces. */
  hasEqual(message: Message): boolean {
    return this.hasSample(
      message,
      (sample, tokens) => findCounterIndexes(sample, tokens)?.every((index) => isNonce(tokens[index] ?? "")) ?? false,
    );
  }

  private hasSample(message: Message, isMatch: (sample: Sample, tokens: string[]) => boolean): boolean {
    if (this.samplesByShape.size === 0) return false;
    const { shape, tokens } = tokenize(message);
    return this.samplesByShape.get(shape)?.some((sample) => isMatch(sample, tokens)) ?? false;
  }
}
