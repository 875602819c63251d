import { useState } from "preact/hooks";

/**
 * Keeps rows at their index after the bridge stops listing them, so that another row's button does not move under the
 * pointer. All rows stay while the pointer is over them. One that a button acted on stays for its feedback and focus.
 */
export function useRetainedRows<Row extends { key: string }>(currentRows: Row[]) {
  const [actedOnKeys, setActedOnKeys] = useState(new Set<string>());
  const [retained, setRetained] = useState<{ row: Row; index: number }[]>([]);
  const [isHovered, setIsHovered] = useState(false);
  const currentKeys = new Set(currentRows.map(({ key }) => key));
  const rows = currentRows.map((row) => ({ ...row, isRemoved: false }));
  for (const { row, index } of retained)
    if (!currentKeys.has(row.key) && (isHovered || actedOnKeys.has(row.key)))
      rows.splice(index, 0, { ...row, isRemoved: true });

  const recordIndexes = () => setRetained(rows.map((row, index) => ({ row, index })));
  return {
    rows,
    retainRows(keys: string[]): void {
      recordIndexes();
      setActedOnKeys(actedOnKeys.union(new Set(keys)));
    },
    /** For the element that contains the rows. */
    hoverHandlers: {
      onPointerEnter(): void {
        recordIndexes();
        setIsHovered(true);
      },
      onPointerLeave: () => setIsHovered(false),
    },
  };
}
