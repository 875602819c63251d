import { readFileSync } from "node:fs";

/**
 * Chromium's `Page.printToPDF` made `report` and `scanned`, and `qpdf --encrypt` made `encrypted`. `report` has
 * `THAI_SENTENCE` in Garuda and in Noto Sans Thai, a table, a wrapped paragraph on page 2, and an image on page 3.
 */
export const readPdfFixture = (name) => readFileSync(new URL(`../fixtures/documents/${name}.pdf`, import.meta.url));

export const THAI_SENTENCE = "น้ำที่ใช้ทำกับข้าว ผู้ใหญ่ปู่ป้าฟื้นฟู กตัญญู ฎีกา สำนักงานจำกัด เป็นปี่ฝั่งนี้";

/** A route that returns a file, as an attachment if it has a `filename`. */
export const respondWithFile = (body, contentType, filename) => () =>
  new Response(body, {
    headers: {
      "content-type": contentType,
      ...(filename && { "content-disposition": `attachment; filename="${filename}"` }),
    },
  });

/** A small PDF whose first page draws a large form 100,000 times, and whose second page has `text`. */
export function createSlowPdf(text) {
  const createStream = (entries, content) => `<<${entries} /Length ${content.length}>>\nstream\n${content}\nendstream`;
  const createPage = (resources, contentId) =>
    `<</Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources <<${resources}>> /Contents ${contentId} 0 R>>`;
  const objects = [
    "<</Type /Catalog /Pages 2 0 R>>",
    "<</Type /Pages /Count 2 /Kids [3 0 R 4 0 R]>>",
    createPage("/XObject <</X 7 0 R>>", 5),
    createPage("/Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>", 6),
    createStream("", "/X Do ".repeat(100_000)),
    createStream("", `BT /F 12 Tf 50 700 Td (${text}) Tj ET`),
    createStream("/Subtype /Form /BBox [0 0 1 1]", "1 w ".repeat(100_000)),
  ];
  // PDFium rebuilds the missing cross-reference table.
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join("");
  return `%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF`;
}
