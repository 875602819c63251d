/** Parses JSON-LD and microdata to one structure: keys in lower case and without a prefix, and plain values. */
import { isRecord, parseJson } from "../../../src/util/index.ts";

export type SchemaNode = Record<string, unknown>;

export const MAX_DEPTH = 16;

const normalizeKey = (key: string) => key.replace(/^.*[:/#]/, "").toLowerCase();

/** `definitions` receives each node that has an `@id` and properties. */
function normalizeValue(value: unknown, definitions: Map<unknown, SchemaNode>, depth = 0): unknown {
  if (depth > MAX_DEPTH) return undefined;
  const normalizeChild = (child: unknown) => normalizeValue(child, definitions, depth + 1);
  if (Array.isArray(value)) return value.map(normalizeChild);
  if (!isRecord(value)) return value;
  if ("@value" in value) return value["@value"];
  // PHP encodes an array that has a gap or a named key as an object.
  if ("0" in value) return Object.values(value).map(normalizeChild);
  const node = Object.fromEntries(
    Object.entries(value).map(([key, child]) => [normalizeKey(key), normalizeChild(child)]),
  );
  if (node["@id"] && Object.keys(node).some((key) => !key.startsWith("@"))) definitions.set(node["@id"], node);
  return node;
}

/** Tolerates the common syntax errors: line breaks, wrappers, entities, trailing commas, invalid escapes, several roots. */
function parseLenientJson(source: string): unknown {
  const json = source.replace(/\p{Cc}/gu, " ");
  const repairJson = () =>
    (json.includes('"') ? json : json.replaceAll("&quot;", '"'))
      .replace(/<!\[CDATA\[|\]\]>/g, "")
      .replace(/,\s*(?=[}\]])/g, "")
      .replace(/\}[\s;]*\{/g, "},{")
      .replace(/\\(.)/g, (escapeSequence, character) => (/["\\/bfnrtu]/.test(character) ? escapeSequence : character));
  return parseJson(json) ?? parseJson(`[${/[[{].*[\]}]/.exec(repairJson())?.[0] ?? ""}]`);
}

function listNodesWithOffers(value: unknown): SchemaNode[] {
  if (Array.isArray(value)) return value.flatMap(listNodesWithOffers);
  return isRecord(value)
    ? [...(value.offers ? [value] : []), ...Object.values(value).flatMap(listNodesWithOffers)]
    : [];
}

/** An offer that is only a reference is replaced with its definition, which may be in another script. */
export function parseJsonLd(sources: string[]): unknown[] {
  const definitions = new Map<unknown, SchemaNode>();
  const roots = sources.map((source) => normalizeValue(parseLenientJson(source), definitions));
  for (const node of roots.flatMap(listNodesWithOffers))
    node.offers = [node.offers].flat().map((offer) => {
      const isReference = isRecord(offer) && Object.keys(offer).every((key) => key.startsWith("@"));
      return (isReference && definitions.get(offer["@id"])) || offer;
    });
  return roots.flat(2);
}

export function parseMicrodataItem(scope: Element): SchemaNode {
  const item: Record<string, unknown[]> = Object.assign(Object.create(null), {
    "@type": [scope.getAttribute("itemtype")],
  });
  const collectProperties = (element: Element) => {
    const isNestedItem = element.hasAttribute("itemscope");
    const attribute = ["content", "href", "value"].map((name) => element.getAttribute(name)).find(Boolean);
    const value = isNestedItem ? parseMicrodataItem(element) : (attribute ?? element.textContent);
    const names = element.hasAttribute("data-struck")
      ? []
      : (element.getAttribute("itemprop")?.split(" ") ?? (isNestedItem ? ["part"] : []));
    for (const name of names.map(normalizeKey)) item[name] = [...(item[name] ?? []), value];
    if (!isNestedItem) for (const child of element.children) collectProperties(child);
  };
  for (const child of scope.children) collectProperties(child);
  return item;
}
