import type { PageRange } from "../../views/index.ts";
import { formatNumber } from "../format.ts";
import { setParameters } from "../route.ts";

interface PageButtonProps {
  label: string;
  isEnabled: boolean;
  onSelect(): void;
}

export function PageButton({ label, isEnabled, onSelect }: PageButtonProps) {
  return (
    <button type="button" aria-disabled={!isEnabled} onClick={() => isEnabled && onSelect()}>
      {label}
    </button>
  );
}

interface PagerProps {
  label: string;
  /** The route parameter that holds the offset. */
  parameter: string;
  page: PageRange & { items: unknown[] };
}

export function Pager({ label, parameter, page: { offset, pageSize, total, hasNext, items } }: PagerProps) {
  if (offset === 0 && !hasNext) return null;
  const goTo = (target: number) => () => setParameters({ [parameter]: target > 0 ? target : undefined });
  const range = `${formatNumber(offset + 1)}–${formatNumber(offset + items.length)}`;
  return (
    <nav class="pager" aria-label={label}>
      <small>{total === undefined ? range : `${range} of ${formatNumber(total)}`}</small>
      <PageButton label="First" isEnabled={offset > 0} onSelect={goTo(0)} />
      <PageButton label="Previous" isEnabled={offset > 0} onSelect={goTo(offset - pageSize)} />
      <PageButton label="Next" isEnabled={hasNext} onSelect={goTo(offset + pageSize)} />
      {total !== undefined && (
        <PageButton label="Last" isEnabled={hasNext} onSelect={goTo(Math.floor((total - 1) / pageSize) * pageSize)} />
      )}
    </nav>
  );
}
