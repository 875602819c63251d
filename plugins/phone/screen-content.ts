import type { ContainerLayout, PageContent } from "../../src/core/index.ts";
import { isEditable } from "./controls.ts";
import { hasArea, hasFlag, type ViewNode } from "./hierarchy.ts";

const hasLabelledDescendant = ({ children }: ViewNode): boolean =>
  children.some((child) => child.label !== "" || hasLabelledDescendant(child));

function getClippedEdges({ bounds: [, top, , bottom] }: ViewNode, list: ViewNode): Partial<ContainerLayout> {
  return {
    isClippedAtStart: top <= list.bounds[1] || undefined,
    isClippedAtEnd: bottom >= list.bounds[3] || undefined,
  };
}

/** The views under `root` as containers, and their labels as blocks. A scrollable view's children are list items. */
export function getScreenContent(root: ViewNode): PageContent {
  const content: PageContent = { blocks: [], containers: [] };
  const addNode = (node: ViewNode, parent: number) => {
    if (!hasArea(node) || isEditable(node)) return;
    const { attributes, bounds, label } = node;
    const [left, top, , bottom] = bounds;
    const container = content.containers.length;
    const isListItem = node.parent !== undefined && hasFlag(node.parent, "scrollable");
    content.containers.push({
      parent,
      tag: isListItem ? "li" : (attributes.class?.split(".").at(-1) ?? "view"),
      hints: attributes["resource-id"]?.split("/").at(-1) ?? "",
      layout: { nodeId: container + 1, top, left, height: bottom - top, ...getClippedEdges(node, root) },
    });
    // A group's description usually repeats the texts inside it.
    if (label && (attributes.text || !hasLabelledDescendant(node)))
      content.blocks.push({ type: "paragraph", text: label, container });
    for (const child of node.children) addNode(child, container);
  };
  addNode(root, -1);
  return content;
}
