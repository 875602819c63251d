import type { ContentOptions, PageContent } from "../../../src/core/index.ts";
import { addHeadingPaths } from "../../../src/text/index.ts";
import type { CallContext } from "../../../src/util/index.ts";
import { redactBlocks } from "../block-redaction.ts";
import { retryIfDocumentReplaced } from "../observe.ts";
import type { Tab } from "../tab.ts";
import { selectMainContent } from "./main-content.ts";
import { readPageContent } from "./page-content.ts";

async function readUnredactedContent(tab: Tab, options: ContentOptions, call: CallContext): Promise<PageContent> {
  const document = tab.documents.current;
  if (document) {
    await document.extract(call);
    addHeadingPaths(document.blocks);
    return { blocks: document.blocks, containers: [] };
  }
  const { content, metadata } = await retryIfDocumentReplaced(() => readPageContent(tab.mainFrame, call, options.list));
  if (options.markBoilerplate) {
    const mainBlocks = new Set(selectMainContent(content, metadata).blocks);
    for (const block of content.blocks) if (!mainBlocks.has(block)) block.isBoilerplate = true;
  }
  return content;
}

/** The blocks of the tab's page or document. */
export async function readTabContent(tab: Tab, options: ContentOptions, call: CallContext): Promise<PageContent> {
  const content = await readUnredactedContent(tab, options, call);
  // A mask changes the length of a text, so the offsets of its marks are dropped with it.
  redactBlocks(content.blocks, tab.context.requestGuard.secrets);
  return content;
}
