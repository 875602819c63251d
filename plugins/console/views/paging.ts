export interface PageRange {
  offset: number;
  pageSize: number;
  /** Absent if only a further read could tell. */
  total?: number;
  hasNext: boolean;
}

/** An `offset` past the end gives the last page, since a filtered list shrinks while its task runs. */
export function getPageRange(total: number, offset: number, pageSize: number): PageRange {
  const start = offset < total ? offset : Math.max(0, Math.floor((total - 1) / pageSize) * pageSize);
  return { offset: start, pageSize, total, hasNext: start + pageSize < total };
}

export function slicePage<T>(items: T[], offset: number, pageSize: number) {
  const range = getPageRange(items.length, offset, pageSize);
  return { ...range, items: items.slice(range.offset, range.offset + pageSize) };
}
