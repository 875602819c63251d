import type { ContentBlock, InlineText, SecretStore } from "../../src/core/index.ts";
import { renderText } from "../../src/text/index.ts";

/** Markdown's escapes and delimiters would hide a secret from the redaction of the reply. */
export function redactBlocks(blocks: ContentBlock[], secrets: SecretStore): void {
  const text = renderText(blocks);
  if (secrets.redact(text) === text) return;
  for (const part of blocks.flatMap((block): InlineText[] => (block.type === "row" ? block.cells : [block]))) {
    const redactedText = secrets.redact(part.text);
    if (redactedText !== part.text) Object.assign(part, { text: redactedText, marks: undefined });
  }
}
