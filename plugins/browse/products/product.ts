export type Availability = "InStock" | "OutOfStock";

/** The product fields that one source provides. */
export interface ProductFields {
  name?: string;
  price?: string;
  amount?: number;
  currency?: string;
  rating?: string;
  details?: string;
  url?: string;
  sku?: string;
  availability?: Availability;
}

const FIELD_NAMES = ["name", "price", "amount", "currency", "rating", "details", "url", "sku", "availability"] as const;

export type Product = { [Field in (typeof FIELD_NAMES)[number]]: NonNullable<ProductFields[Field]> | null };

/** Takes each field from the first source in which it is non-empty. */
export const mergeFields = (...sources: (ProductFields | undefined)[]): ProductFields =>
  Object.fromEntries(
    FIELD_NAMES.map((field) => [
      field,
      sources.map((source) => source?.[field]).find((value) => value !== undefined && value !== ""),
    ]),
  );

export const toProduct = (fields: ProductFields) =>
  Object.fromEntries(FIELD_NAMES.map((field) => [field, fields[field] ?? null])) as Product;

export const collapseWhitespace = (text: string | null | undefined): string =>
  (text ?? "").replace(/[\s\u200e\u200f]+/g, " ").trim();
