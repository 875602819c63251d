import { foldText } from "../../../src/text/index.ts";
import { slicePage } from "../views/paging.ts";
import type { Route } from "./route.ts";

const PAGE_SIZE = 100;

/** Searches and pages a list that the bridge sends whole. */
export function selectRows<Row>(
  rows: Row[],
  { query = "", offset }: Route["parameters"],
  getTexts: (row: Row) => unknown[],
) {
  const foldedQuery = foldText(query);
  const matches = foldedQuery ? rows.filter((row) => foldText(getTexts(row).join(" ")).includes(foldedQuery)) : rows;
  return { matches, page: slicePage(matches, Math.max(0, Math.trunc(Number(offset))) || 0, PAGE_SIZE) };
}
