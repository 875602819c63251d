import { hash } from "node:crypto";

const MAX_SIGNATURES = 300;

/** Equal for requests that differ only in tokens with digits, as successive polling requests do. */
export function computeRequestSignature(method: string, url: string, body = ""): string {
  const normalized = `${method} ${url} ${body}`.replace(/[\w.:-]+/g, (token) => (/\d/.test(token) ? "#" : token));
  return hash("sha1", normalized);
}

/** Counts a document's background requests by signature. Signatures beyond `MAX_SIGNATURES` are not counted. */
export class RequestCounter {
  private readonly counts = new Map<string, number>();

  increment(signature: string): void {
    if (this.counts.size < MAX_SIGNATURES || this.counts.has(signature))
      this.counts.set(signature, this.getCount(signature) + 1);
  }

  getCount(signature: string): number {
    return this.counts.get(signature) ?? 0;
  }

  clear(): void {
    this.counts.clear();
  }
}
