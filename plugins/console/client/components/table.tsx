import type { ComponentChildren } from "preact";

interface TableProps {
  onPointerEnter?(): void;
  onPointerLeave?(): void;
  label: string;
  /** Each column's title and CSS width. */
  columns: Record<string, string>;
  children: ComponentChildren;
}

/** Its columns have fixed widths, so that an update moves no button. At phone width the cells of a row wrap. */
export const Table = ({ label, columns, children, ...handlers }: TableProps) => (
  <table class="list" aria-label={label} {...handlers}>
    <thead>
      <tr>
        {Object.entries(columns).map(([column, width]) => (
          <th key={column} scope="col" style={{ width }}>
            {column}
          </th>
        ))}
      </tr>
    </thead>
    <tbody>{children}</tbody>
  </table>
);
