import { parseHTML } from "linkedom";
import { foldText, truncateText } from "../../../src/text/index.ts";
import { findCards } from "./cards.ts";
import { extractMainProduct, findIdInUrl, findTitleElement } from "./detail.ts";
import { findPriceTags, type PriceTag } from "./price-tags.ts";
import { collapseWhitespace, mergeFields, type Product, type ProductFields, toProduct } from "./product.ts";
import { wrapLooseText, wrapProductSections } from "./sections.ts";
import { extractStructuredData, type StructuredFields } from "./structured-data.ts";

const MAX_NAME_CHARS = 300;
const MAX_DETAILS_CHARS = 160;
const MAX_TAX_FACTOR = 1.3;

/**
 * Prefers `structured`, unless the page contradicts it. The `price` string comes from the page.
 * `isContradicted` is true if the page clearly shows another price, and the structured one nowhere.
 */
function mergePriceSources(
  structured: StructuredFields,
  visible: ProductFields | undefined,
  tags: PriceTag[],
  isContradicted = false,
): ProductFields {
  // Some sites write 12.90 as "12.900", which parses as 12900.
  const matchingTags = tags.filter(
    ({ amount }) => amount === structured.amount || (amount === visible?.amount && amount * 1000 === structured.amount),
  );
  const isOutdated = matchingTags.length > 0 && matchingTags.every(({ isPreviousPrice }) => isPreviousPrice);
  const showsOtherOffer =
    visible?.amount !== structured.amount && structured.offerAmounts?.includes(visible?.amount ?? -1);
  const isInCents = matchingTags.length === 0 && Math.round((visible?.amount ?? 0) * 100) === structured.amount;
  const isNetPrice = matchingTags.length > 0 && matchingTags.every(({ isTaxExcluded }) => isTaxExcluded);
  const taxFactor = (visible?.amount ?? 0) / (structured.amount ?? 1);
  const showsGrossPrice = isNetPrice && taxFactor > 1 && taxFactor < MAX_TAX_FACTOR;
  const prefersVisible =
    visible?.amount !== undefined &&
    (isOutdated || showsOtherOffer || isInCents || showsGrossPrice || (isContradicted && matchingTags.length === 0));
  const tag = matchingTags.find(({ isPreviousPrice }) => !isPreviousPrice);
  if (structured.amount === undefined || prefersVisible) {
    // After a conversion, the page shows another currency than the structured data.
    const currency = /^[A-Z]{3}$/.test(visible?.currency ?? "") ? visible?.currency : structured.currency;
    return mergeFields({ ...structured, amount: undefined, currency }, visible);
  }
  const price = tag?.text ?? [structured.amount, structured.currency].filter(Boolean).join(" ");
  return mergeFields({ price, amount: tag?.amount }, structured, { currency: tag?.currency }, visible);
}

/** Whether `text` has the integer part of `amount`, perhaps in a price format that was not recognized. */
const mentionsAmount = (text: string, amount = 0) =>
  new RegExp(
    `(?<![\\d.,])${String(Math.trunc(amount)).replace(/\B(?=(?:\d{3})+$)/g, "[ .,'’]?")}(?:\\d\\d)?(?!\\d)`,
  ).test(text);

/** Returns `sku` as formatted in `text`, which may print 4667999 as 466/7999. */
function findDisplayedSku(sku: string | undefined, text = ""): string | undefined {
  const stripPunctuation = (code: string) => code.replace(/[^\p{L}\d]/gu, "");
  return (
    (sku &&
      !text.includes(sku) &&
      text.match(/\w[\w./-]*\w/g)?.find((word) => stripPunctuation(word) === stripPunctuation(sku))) ||
    sku
  );
}

/** The path and the query. */
const getUrlPath = (url: string | undefined) => url?.replace(/^\w+:\/\/[^/]+|#.*/g, "");

/** `markup` is the output of the `markup` render format. On a detail page, the main product is first. */
export function extractProducts(markup: string, pageUrl: string, pageTitle: string): Product[] {
  const { document } = parseHTML(`<html><body>${markup}</body></html>`);
  const { body } = document;
  const dataElement = body.firstElementChild ?? body;
  const structured = extractStructuredData(dataElement, pageUrl);
  dataElement.remove();

  const standaloneProducts = structured.products.filter(({ isListItem }) => !isListItem);
  const title = findTitleElement(body, [
    pageTitle,
    structured.title,
    standaloneProducts.length === 1 ? standaloneProducts[0]?.name : undefined,
  ]);
  wrapLooseText(body);
  const tags = findPriceTags(body);
  wrapProductSections(tags, title);
  const cards = findCards(tags, title);
  const titleText = foldText(`${title?.textContent.replace(/\s+/g, " ")} ${structured.title} ${pageTitle}`);
  const cardsByUrl = Map.groupBy(cards, ({ fields }) => fields.url);
  const cardsByName = Map.groupBy(cards, ({ fields }) => foldText(fields.name ?? ""));
  const findCard = ({ url, name }: ProductFields) =>
    ((url && cardsByUrl.get(url)) || (name && cardsByName.get(foldText(name))) || [])[0];
  const pageUrls = [pageUrl, structured.canonicalUrl].map(getUrlPath);
  const titleName = foldText(collapseWhitespace(title?.textContent));
  // A neighbour's name can be a prefix of the title: "Phone 15" on the page of "Phone 15 Pro".
  const isNeighbour = (fields: ProductFields) => {
    const cardUrl = findCard(fields)?.fields.url;
    return (
      cardUrl !== undefined && !pageUrls.includes(getUrlPath(cardUrl)) && foldText(fields.name ?? "") !== titleName
    );
  };
  const candidates = standaloneProducts.filter((fields) => !isNeighbour(fields));
  const hasOneName = new Set(standaloneProducts.map(({ name }) => name)).size === 1;
  const mainVariants =
    [
      candidates.filter(({ name }) => name && foldText(name) === titleName),
      candidates.filter(({ name }) => name && titleText.includes(foldText(name).slice(0, 40))),
      candidates.filter((fields) => hasOneName && (!findCard(fields) || structured.isProductPage)),
      candidates.filter((fields) => fields.url && pageUrls.includes(getUrlPath(fields.url)) && !findCard(fields)),
    ].find((matches) => matches.length > 0) ?? [];
  const layout = title && extractMainProduct(body, title, tags, cards);
  const isDetail = mainVariants.length > 0 || structured.isProductPage || layout?.isDetail;
  // Structured data may declare each variant as a separate product.
  const variantAvailability = mainVariants.find(({ availability }) => availability === "InStock")?.availability;
  const sku = findDisplayedSku(mergeFields(...mainVariants).sku, layout?.text);
  // Microdata outside a product scope may belong to any product on the page.
  const isUnscopedUsable =
    structured.products.length === 0 &&
    !layout?.otherProducts.some(
      ({ fields }) => fields.amount !== undefined && fields.amount === structured.unscoped.amount,
    );
  const mainStructuredFields = mergeFields(
    { availability: variantAvailability, sku },
    ...mainVariants,
    structured.openGraph,
    isUnscopedUsable ? structured.unscoped : undefined,
  );
  const offerAmounts = [
    ...mainVariants.flatMap((variant) => variant.offerAmounts ?? []),
    structured.openGraph.amount ?? 0,
  ];
  const fallbackFields = { name: structured.title || pageTitle, sku: findIdInUrl(structured.canonicalUrl) };
  const mainProducts = isDetail
    ? [
        mergeFields(
          { url: pageUrl },
          mergePriceSources(
            { ...mainStructuredFields, offerAmounts },
            layout?.fields,
            layout?.tags ?? tags,
            layout?.isPriceCertain && !mentionsAmount(layout.nearbyText, mainStructuredFields.amount),
          ),
          fallbackFields,
        ),
      ]
    : [];

  const otherStructuredProducts = structured.products.filter((fields) => !mainVariants.includes(fields) && fields.name);
  const structuredByCard = new Map(otherStructuredProducts.map((fields) => [findCard(fields), fields]));
  const cardProducts = (isDetail ? (layout?.otherProducts ?? []) : cards).map((card) => {
    const fields = structuredByCard.get(card);
    return fields
      ? mergeFields({ url: card.fields.url }, mergePriceSources(fields, card.fields, card.tags, true))
      : card.fields;
  });
  const productsWithoutCard = otherStructuredProducts
    .filter((fields) => !findCard(fields))
    .map((fields) => mergePriceSources(fields, undefined, []));

  const duplicateGroups = Map.groupBy(
    [...mainProducts, ...cardProducts, ...productsWithoutCard],
    ({ name, amount, url }) => `${name} ${amount} ${url}`,
  );
  return [...duplicateGroups.values()].flatMap(([fields]) =>
    fields?.name
      ? toProduct(
          mergeFields(
            {
              name: truncateText(fields.name, MAX_NAME_CHARS),
              details: truncateText(fields.details ?? "", MAX_DETAILS_CHARS),
            },
            fields,
          ),
        )
      : [],
  );
}
