import type { ContentBlock, ContentOptions, PageContent } from "../../../src/core/index.ts";
import { addHeadingPaths } from "../../../src/text/index.ts";
import type { CallContext } from "../../../src/util/index.ts";
import type { Frame } from "../frame.ts";
import type { FrameContent } from "../injected/index.ts";
import { readChildFrames } from "../observe.ts";

interface ContentTree extends FrameContent {
  childrenByKey: Map<string, ContentTree | undefined>;
}

async function readContentTree(frame: Frame, call: CallContext, list: ContentOptions["list"]): Promise<ContentTree> {
  const content = await (list ? frame.invoke(call, "getListContent", list) : frame.invoke(call, "getContent"));
  return {
    ...content,
    childrenByKey: await readChildFrames(frame, (child) => readContentTree(child, call, list), call),
  };
}

/** Appends `tree` to `output`, with each child frame's blocks at the position of its element. */
function appendTree(output: PageContent, tree: ContentTree, frameContainer: number): void {
  const offset = output.containers.length;
  const mapIndex = (index = -1) => (index < 0 ? frameContainer : index + offset);
  for (const container of tree.containers) output.containers.push({ ...container, parent: mapIndex(container.parent) });
  for (const span of tree.spans ?? []) output.spans?.push({ ...span, container: mapIndex(span.container) });
  for (const control of tree.controls ?? [])
    output.controls?.push({ ...control, container: mapIndex(control.container) });
  const appendBlock = (block: ContentBlock) => {
    block.container = mapIndex(block.container);
    if (block.type === "row") block.table = mapIndex(block.table);
    output.blocks.push(block);
  };
  let blockIndex = 0;
  for (const frame of tree.frames) {
    tree.blocks.slice(blockIndex, frame.blockIndex).forEach(appendBlock);
    blockIndex = frame.blockIndex;
    const child = tree.childrenByKey.get(`${frame.key}`);
    if (child) appendTree(output, child, mapIndex(frame.container));
  }
  tree.blocks.slice(blockIndex).forEach(appendBlock);
}

/** The blocks of `frame` and its descendants, with the metadata of `frame`. An observation must have found the frames. */
export async function readPageContent(frame: Frame, call: CallContext, list?: ContentOptions["list"]) {
  const tree = await readContentTree(frame, call, list);
  const content: PageContent = { blocks: [], containers: [], ...(list && { spans: [], controls: [] }) };
  appendTree(content, tree, -1);
  addHeadingPaths(content.blocks);
  return { content, metadata: tree.metadata };
}
