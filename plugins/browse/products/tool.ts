import * as v from "valibot";
import { defineTool, type Extractor, type PluginHost } from "../../../src/runtime/index.ts";
import { formatRecords } from "../../../src/tools/index.ts";
import { MAX_REPLY_BYTES } from "../../../src/util/index.ts";

export const readProducts: Extractor = async (session, call) => {
  // Loaded on demand, because the HTML parser is large.
  const [{ page, content }, { extractProducts }] = await Promise.all([
    session.render("markup", call),
    import("./extract.ts"),
  ]);
  return extractProducts(content, page.url, page.title);
};

export const createProductsTool = ({ sessionArguments }: PluginHost) =>
  defineTool({
    title: "Extract products",
    name: "jev_extract_products",
    description: "The products on a session's listing or detail page: name, price, rating, SKU, availability and URL.",
    readOnly: true,
    input: v.strictObject(sessionArguments.entries),
    async run(input, call) {
      const session = await sessionArguments.getSession(input, call);
      const products = await session.runExclusive(call, () => readProducts(session, call));
      const extraction_note =
        products.length > 0
          ? "Values come from the page and its structured data; missing fields are null. Pass a cursor to jev_read."
          : "No product with a price was found on this page.";
      const recordFields = formatRecords(
        products,
        { format: "products", textOffset: 0, itemOffset: 0 },
        MAX_REPLY_BYTES,
      );
      return { data: { ok: true, session_id: session.id, url: session.url, ...recordFields, extraction_note } };
    },
  });
