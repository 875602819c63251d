import type { Cell } from "../../../../src/runtime/index.ts";
import type { RowsView } from "../../views/index.ts";
import { formatNumber } from "../format.ts";
import { useResource } from "../use-resource.ts";
import { ExternalLink, isWebUrl } from "./external-link.tsx";
import { LoadStatus } from "./load-status.tsx";
import { LongText } from "./long-text.tsx";
import { Pager } from "./pager.tsx";

const MAX_SHORT_CELL_CHARS = 120;

/** Rows are only appended, so a full page does not change. */
const isPageFull = ({ hasNext }: RowsView) => hasNext;

function RowCell({ value }: { value: Cell }) {
  const text = String(value ?? "");
  const isLong = text.length > MAX_SHORT_CELL_CHARS && !isWebUrl(text);
  return (
    <td dir="auto">
      <div class="cell">{isLong ? <LongText text={text} lineCount={3} /> : <ExternalLink url={text} />}</div>
    </td>
  );
}

interface RowTableProps {
  taskId: string;
  resultIndex?: number;
  offset?: string;
  /** The task's current count. A change reloads the page. */
  rowCount: number;
}

export function RowTable({ taskId, resultIndex, offset, rowCount }: RowTableProps) {
  const resource = useResource<RowsView>(`tasks/${taskId}/rows`, { resultIndex, offset, rowCount }, isPageFull);
  const { data } = resource;
  return (
    <section aria-label="Collected rows">
      <div class="toolbar">
        <h2>Collected rows</h2>
        {data && <Pager label="Pages of rows" parameter="rowOffset" page={data} />}
      </div>
      <LoadStatus resource={resource} />
      {data?.items.length === 0 && <p class="empty">No rows.</p>}
      {data && data.items.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
        <div key={data.offset} class="scroller" tabIndex={0}>
          <table class="grid" aria-label="Collected rows">
            <thead>
              <tr>
                <th scope="col">#</th>
                {data.columns.map((column) => (
                  <th key={column} scope="col" dir="auto">
                    {column}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {data.items.map((cells, index) => (
                <tr key={data.offset + index}>
                  <th scope="row">{formatNumber(data.offset + index + 1)}</th>
                  {data.columns.map((column, columnIndex) => (
                    <RowCell key={column} value={cells[columnIndex] ?? null} />
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </section>
  );
}
