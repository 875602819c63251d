import { Parser } from "htmlparser2";

const MAX_NODES = 50_000;
const MAX_DEPTH = 500;

export type Bounds = [left: number, top: number, right: number, bottom: number];

/** An Android view in a UI Automator dump. */
export interface ViewNode {
  attributes: Record<string, string | undefined>;
  /** The text, else the content description. Never a password. */
  label: string;
  /** Clipped to a scrollable parent's bounds. */
  bounds: Bounds;
  parent?: ViewNode;
  children: ViewNode[];
}

export const hasFlag = (node: ViewNode, attribute: string): boolean => node.attributes[attribute] === "true";
export const hasArea = ({ bounds: [left, top, right, bottom] }: ViewNode): boolean => right > left && bottom > top;
export const containsPoint = ({ bounds: [left, top, right, bottom] }: ViewNode, x: number, y: number): boolean =>
  x >= left && x < right && y >= top && y < bottom;

/** Android encodes a surrogate pair as two character references, which is invalid XML. */
const joinSurrogates = (xml: string) =>
  xml.replace(/&#(5[56]\d{3});&#(5[67]\d{3});/g, (_, high, low) => String.fromCharCode(Number(high), Number(low)));

function parseBounds(text = "", parent: ViewNode | undefined): Bounds {
  const [left = 0, top = 0, right = 0, bottom = 0] = text.match(/-?\d+/g)?.map(Number) ?? [];
  // Only a scrollable parent always clips: web content often overflows its parent's bounds.
  if (!parent || !hasFlag(parent, "scrollable")) return [Math.max(0, left), Math.max(0, top), right, bottom];
  const [parentLeft, parentTop, parentRight, parentBottom] = parent.bounds;
  return [
    Math.max(left, parentLeft),
    Math.max(top, parentTop),
    Math.min(right, parentRight),
    Math.min(bottom, parentBottom),
  ];
}

/** Returns the nodes in document order, and the root node of each window. */
export function parseHierarchy(xml: string): { nodes: ViewNode[]; windows: ViewNode[]; isTruncated: boolean } {
  const nodes: ViewNode[] = [];
  const ancestorStack: (ViewNode | undefined)[] = [];
  let isTruncated = false;
  // An agent dumps the windows of every display, but input goes to display 0.
  const hasDefaultDisplay = xml.includes(' display-id="0"');
  const parser = new Parser(
    {
      onopentag(tag, attributes) {
        const parent = ancestorStack.at(-1);
        const isOverLimit = nodes.length >= MAX_NODES || ancestorStack.length > MAX_DEPTH;
        isTruncated ||= isOverLimit;
        const isOnOtherDisplay = hasDefaultDisplay && (attributes["display-id"] ?? "0") !== "0";
        if (tag !== "node" || isOverLimit || isOnOtherDisplay) return void ancestorStack.push(undefined);
        const text = attributes.password === "true" ? "" : attributes.text?.trim();
        const node = {
          attributes,
          label: text || attributes["content-desc"]?.trim() || "",
          bounds: parseBounds(attributes.bounds, parent),
          parent,
          children: [],
        };
        parent?.children.push(node);
        nodes.push(node);
        ancestorStack.push(node);
      },
      onclosetag: () => void ancestorStack.pop(),
    },
    { xmlMode: true },
  );
  parser.end(joinSurrogates(xml));
  return { nodes, windows: nodes.filter(({ parent }) => !parent), isTruncated };
}
