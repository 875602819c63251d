import type { ContainerLayout, Observation } from "../../src/core/index.ts";
import type { Cell } from "../../src/runtime/index.ts";
import type { ListPage, RecordRange } from "./records/list-page.ts";

export interface ListRecord {
  values: Map<string, Cell>;
  /** A hash of the content, without relative times and counters. */
  signature: string;
  /** Its link or element id, which may identify it on another page. */
  key?: string;
  url?: string;
  range?: RecordRange;
  layout?: ContainerLayout;
}

/** One read of a list: the records that are rendered now. */
export interface ListView {
  page: Observation;
  listPage: ListPage;
  records: ListRecord[];
  /** The elements of the list, in reading order. Products have these without a record for each. */
  ranges: RecordRange[];
  /** Some records have not loaded yet. `records` ends before the first of them. */
  hasPlaceholders: boolean;
}
