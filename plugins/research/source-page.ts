import type { ContentBlock, Observation, PageContent } from "../../src/core/index.ts";
import type { Session } from "../../src/runtime/index.ts";
import { getBlockText, splitCodeBlocks } from "../../src/text/index.ts";
import type { CallContext } from "../../src/util/index.ts";
import { findAdvertBlocks } from "./adverts.ts";
import type { Link } from "./links.ts";

/** A page that was read. */
export interface SourcePage {
  page: Observation;
  /** Those with text, outside advertisements. */
  blocks: ContentBlock[];
  /** For each block in a description list, the term that it describes, such as a function's signature. */
  terms: Map<ContentBlock, ContentBlock>;
  /** The links to follow if no page has the answer. */
  links: (Link & { score: number })[];
}

function findTerms({ blocks, containers }: PageContent): SourcePage["terms"] {
  const descriptionIndexes: number[] = [];
  for (const [index, { tag, parent }] of containers.entries())
    descriptionIndexes.push(tag === "dd" ? index : (descriptionIndexes[parent] ?? -1));
  const termsByDescription = new Map<number, ContentBlock>();
  const terms: SourcePage["terms"] = new Map();
  let lastTerm: ContentBlock | undefined;
  for (const block of blocks) {
    const descriptionIndex = descriptionIndexes[block.container ?? -1] ?? -1;
    if (descriptionIndex >= 0 && lastTerm) terms.set(block, termsByDescription.getOrInsert(descriptionIndex, lastTerm));
    if (containers[block.container ?? -1]?.tag === "dt") lastTerm = block;
  }
  return terms;
}

export async function readSourcePage(tab: Session, call: CallContext): Promise<SourcePage> {
  const { page, ...content } = await tab.readContent(call, { markBoilerplate: true });
  const adverts = findAdvertBlocks(content);
  const allBlocks = page.contentType ? splitCodeBlocks(content.blocks) : content.blocks;
  const blocks = allBlocks.filter((block) => getBlockText(block) && !adverts.has(block));
  return { page, blocks, terms: findTerms({ ...content, blocks }), links: [] };
}
