import { METADATA_ONLY, type Session } from "../../src/runtime/index.ts";
import type { CallContext } from "../../src/util/index.ts";
import { ListPage } from "./records/list-page.ts";
import { findTable, type Table } from "./records/tables.ts";

const MAX_HORIZONTAL_SCROLLS = 100;

/** Reads the rows of one table. It remembers the headers, which a later read may not include. */
export class TableReader {
  private known: Pick<Table, "key" | "headers"> | undefined;
  /** The direction in which a grid's unrendered columns are. Undefined once it is known not to scroll sideways. */
  private direction: "right" | "left" | undefined = "right";
  private hasScrolled = false;

  /** Each row's values by column name, in column order. */
  async readRows(session: Session, page: ListPage, call: CallContext) {
    const table = this.findTable(page);
    if (!table) return [];
    await this.addUnrenderedColumns(session, table, call);
    const headers = this.known?.headers ?? table.headers;
    const columns = new Set([...headers.keys(), ...table.rows.flatMap(({ cells }) => [...cells.keys()])]);
    const names = new Map<string, number>();
    for (const column of [...columns].sort((a, b) => a - b)) {
      const header = headers.get(column) || `column_${column + 1}`;
      let name = header;
      for (let suffix = 2; names.has(name); suffix++) name = `${header} ${suffix}`;
      names.set(name, column);
    }
    return table.rows.map(({ range, cells }) => {
      // A column of checkboxes or icons has neither a header nor text.
      const entries = [...names].filter(([, column]) => headers.get(column) || cells.get(column));
      return { range, values: new Map(entries.map(([name, column]) => [name, cells.get(column) || null])) };
    });
  }

  private findTable(page: ListPage): Table | undefined {
    const table = findTable(page, this.known);
    if (table) this.known = { key: table.key, headers: new Map([...(this.known?.headers ?? []), ...table.headers]) };
    return table;
  }

  /** Scrolls a grid that renders only its visible columns to its other side, and adds the cells to `table`. */
  private async addUnrenderedColumns(session: Session, table: Table, call: CallContext): Promise<void> {
    const { direction } = this;
    const columnCount = table.section.layout?.columnCount ?? 0;
    const rowsByPosition = new Map(table.rows.map((row) => [row.range.section.layout?.position, row]));
    if (!direction || rowsByPosition.has(undefined)) return;
    let rendered: Table | undefined = table;
    for (let scrollCount = 0; scrollCount < MAX_HORIZONTAL_SCROLLS; scrollCount++) {
      if (table.rows.every(({ cells }) => cells.size >= columnCount) || !rendered) return;
      const anchor = rendered.rows[0]?.range.section.layout?.nodeId;
      const { changed } = await session.act({ action: "scroll", direction, anchor }, METADATA_ONLY, call);
      if (!changed) {
        if (!this.hasScrolled) this.direction = undefined;
        return;
      }
      this.hasScrolled = true;
      this.direction = direction === "right" ? "left" : "right";
      const { page, ...content } = await session.readContent(call, { list: { withCells: true } });
      rendered = this.findTable(new ListPage(content, page.url));
      for (const { range, cells } of rendered?.rows ?? [])
        for (const [column, text] of cells) rowsByPosition.get(range.section.layout?.position)?.cells.set(column, text);
    }
  }
}
