/** Extracts products from structured data: JSON-LD, microdata, RDFa, Open Graph and Twitter cards. */
import { isRecord } from "../../../src/util/index.ts";
import { findMoney, parseBareAmount } from "./money.ts";
import { BARE_PRICE_PREFIX } from "./patterns.ts";
import { type Availability, collapseWhitespace, type ProductFields } from "./product.ts";
import { MAX_DEPTH, parseJsonLd, parseMicrodataItem, type SchemaNode } from "./schema-nodes.ts";

export interface StructuredFields extends ProductFields {
  /** The amounts of all offers, of which the page may show any. */
  offerAmounts?: number[];
}

const PRODUCT_TYPE_PATTERN = /(?:^|[/:#])(?:Product(?:Group|Model)?|IndividualProduct|Vehicle|Car|Book)$/i;
/** These are products only with an offer. */
const OFFERED_TYPE_PATTERN = /(?:Application|Game|Movie|Course|Event|Album|Service|Trip)$/i;

const toArray = (value: unknown): unknown[] => [value ?? []].flat();
const getNodes = (value: unknown) => toArray(value).filter(isRecord);
const getText = (value: unknown): string | undefined => {
  const [first] = toArray(value);
  return typeof first === "string" || typeof first === "number"
    ? collapseWhitespace(String(first)) || undefined
    : undefined;
};

function parseSchemaAmount(value: unknown): number | undefined {
  const text = getText(value) ?? "";
  // schema.org requires a decimal point, but sites also use locale formats.
  const amount =
    typeof value === "number" || /^\d+(?:\.(?:\d{1,2}|\d{4,}))?$|^\d{4,}\.\d{3}$/.test(text)
      ? Number(text)
      : (parseBareAmount(text) ?? findMoney(text)[0])?.amount;
  return amount || undefined;
}

function parseAvailability(value: unknown): Availability | undefined {
  const text = getText(value)?.replace(/[ _]/g, "") ?? "";
  if (/OutOfStock|SoldOut|Discontinued|^oos$/i.test(text)) return "OutOfStock";
  return /InStock|LimitedAvail|OnlineOnly|InStoreOnly|PreOrder|PreSale|BackOrder/i.test(text) ? "InStock" : undefined;
}

function getOfferPrice(offer: SchemaNode): number | undefined {
  const specifications = getNodes(offer.pricespecification).filter(
    ({ pricetype, pricecomponenttype, validformembertier, "@type": type }) =>
      !/List|Strike|SRP|Installment|Delivery/i.test(`${pricetype} ${pricecomponenttype} ${type}`) &&
      !validformembertier,
  );
  const specification = specifications.find(({ referencequantity }) => !referencequantity) ?? specifications[0];
  return [offer.price, offer.lowprice, specification?.price, specification?.minprice]
    .map(parseSchemaAmount)
    .find(Boolean);
}

/** Lower is better: new and available, then used, then sold out. */
const getOfferRank = ({ availability, itemcondition }: SchemaNode) =>
  (parseAvailability(availability) === "OutOfStock" ? 2 : 0) +
  (/Used|Refurbished|Damaged/i.test(getText(itemcondition) ?? "") ? 1 : 0);

function extractNodeFields(product: SchemaNode, pageUrl: string): StructuredFields {
  const variants = getNodes(product.hasvariant);
  const topLevelOffers = [product, ...variants].flatMap((node) => getNodes(node.offers ?? node.offerdetails));
  const offers = [...topLevelOffers.flatMap((offer) => getNodes(offer.offers)), ...topLevelOffers, product];
  const pricedOffers = offers.filter(getOfferPrice);
  const [offer] = pricedOffers.toSorted((a, b) => getOfferRank(a) - getOfferRank(b));
  const availabilities = offers.flatMap(({ availability }) => parseAvailability(availability) ?? []);
  const href = getText(product.url ?? offer?.url);
  return {
    name: getText(product.name),
    amount: offer && getOfferPrice(offer),
    offerAmounts: pricedOffers.flatMap((pricedOffer) => getOfferPrice(pricedOffer) ?? []),
    currency: getText(
      offer?.pricecurrency ?? getNodes(offer?.pricespecification)[0]?.pricecurrency ?? topLevelOffers[0]?.pricecurrency,
    )?.toUpperCase(),
    rating: getText(getNodes(product.aggregaterating)[0]?.ratingvalue),
    details: getText(product.description),
    url: href && URL.parse(href, pageUrl)?.href,
    sku: getText(product.sku ?? offer?.sku ?? product.productid)?.replace(/^sku:/i, ""),
    availability: availabilities.includes("InStock") ? "InStock" : availabilities[0],
  };
}

/** `isListItem` is true for a product inside an `itemListElement`. */
function findProductNodes(value: unknown, isListItem: boolean, depth = 0): { node: SchemaNode; isListItem: boolean }[] {
  if (depth > MAX_DEPTH) return [];
  return getNodes(value).flatMap((node) => {
    const hasType = (pattern: RegExp) => toArray(node["@type"]).some((type) => pattern.test(String(type)));
    const isOffered = hasType(OFFERED_TYPE_PATTERN) && getNodes(node.offers).some(getOfferPrice);
    if (hasType(PRODUCT_TYPE_PATTERN) || isOffered) return [{ node, isListItem }];
    const [item] = getNodes(node.itemoffered);
    if (item?.name && !item.offers) return [{ node: { ...item, offers: node }, isListItem }];
    return Object.entries(node).flatMap(([key, child]) =>
      findProductNodes(child, isListItem || key === "itemlistelement", depth + 1),
    );
  });
}

export function extractStructuredData(data: Element, pageUrl: string) {
  const scripts = parseJsonLd([...data.querySelectorAll("script")].map(({ textContent }) => textContent));
  const unscoped = parseMicrodataItem(data);
  const productNodes = [
    ...scripts.flatMap((json) => findProductNodes(json, false)),
    ...findProductNodes(unscoped, false),
  ];
  const getMetaContent = (...names: string[]) =>
    names
      .map((name) => data.querySelector(`meta[property="${name}"],meta[name="${name}"]`)?.getAttribute("content"))
      .find(Boolean);
  const getPriceProperty = (property: string) =>
    getMetaContent(
      ...["product:sale_price", "product:price", "og:price", "og:product:price"].map((name) => `${name}:${property}`),
    );
  const isProductType = /product(?!\.group)|item/i.test(getMetaContent("og:type") ?? "");
  const cardIndex = [1, 2].find(
    (index) => `${getMetaContent(`twitter:label${index}`)} `.replace(BARE_PRICE_PREFIX, "") === "",
  );
  const openGraph: ProductFields = {
    amount: parseSchemaAmount(getPriceProperty("amount") ?? (cardIndex && getMetaContent(`twitter:data${cardIndex}`))),
    currency: getPriceProperty("currency")?.toUpperCase(),
    sku: getMetaContent("product:retailer_item_id") ?? undefined,
    availability: parseAvailability(getMetaContent("product:availability", "og:availability")),
  };
  return {
    products: productNodes.map(({ node, isListItem }) => ({ ...extractNodeFields(node, pageUrl), isListItem })),
    openGraph,
    /** Microdata properties outside any product scope. */
    unscoped: extractNodeFields(
      {
        ...unscoped,
        name: undefined,
        description: undefined,
        url: undefined,
        offers: unscoped.offers ?? unscoped.part,
      },
      pageUrl,
    ),
    title: collapseWhitespace(getMetaContent("og:title")),
    isProductPage: isProductType || openGraph.amount !== undefined,
    canonicalUrl:
      data.querySelector('link[rel="canonical"]')?.getAttribute("href") ?? getMetaContent("og:url") ?? undefined,
  };
}
