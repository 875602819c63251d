import type { Rendering } from "../../../src/core/index.ts";
import { renderMarkdown } from "../../../src/text/index.ts";
import type { CallContext } from "../../../src/util/index.ts";
import { redactBlocks } from "../block-redaction.ts";
import type { Tab } from "../tab.ts";
import { selectMainContent } from "./main-content.ts";
import { readPageContent } from "./page-content.ts";

function describeOmissions(omittedChars: Map<string, number>): string[] {
  if (omittedChars.size === 0) return [];
  const parts = [...omittedChars].sort((a, b) => b[1] - a[1]).map(([name, charCount]) => `${name} (${charCount})`);
  return [`Omitted from the main content, in characters: ${parts.join(", ")}. format=text has the whole page.`];
}

export async function renderMainContent(tab: Tab, call: CallContext): Promise<Rendering> {
  const { content, metadata } = await readPageContent(tab.mainFrame, call);
  const { blocks, omittedChars } = selectMainContent(content, metadata);
  redactBlocks(blocks, tab.context.requestGuard.secrets);
  return { content: renderMarkdown(blocks), notes: describeOmissions(omittedChars) };
}
