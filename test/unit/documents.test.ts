import { expect, test } from "bun:test";
import { getDocumentType, getFilename } from "../../plugins/browser/documents/formats.ts";
import { parsePdf } from "../../plugins/browser/documents/pdf.ts";
import { repairText } from "../../plugins/browser/documents/pdf-text-repair.ts";
import { decodeText, parseTextDocument } from "../../plugins/browser/documents/text-documents.ts";
import { renderText } from "../../src/text/index.ts";
import { readPdfFixture, THAI_SENTENCE } from "../support/documents.ts";

const PDF_URL = "http://site.invalid/a.pdf";
const getText = async ({ sections }) => renderText((await Array.fromAsync(sections)).flat());
const THAI_IN_WINDOWS_874 = Buffer.from("a2e9d2c7cbcdc1", "hex");

test("a PDF is read by page, with its Thai marks, exponents, table columns and wrapped lines", async () => {
  const document = await parsePdf(readPdfFixture("report"), PDF_URL);
  expect((await getText(document)).split("\n")).toEqual([
    "Page 1 of 3",
    "รายงานประจำปี 2569",
    THAI_SENTENCE,
    THAI_SENTENCE,
    "Revenue passed 10^6 baht.",
    "Route | Adult | Child",
    "Koh Tao | 600 | 300",
    "Samui | | 1 200",
    "Page 2 of 3",
    "The ferry to the outer islands leaves from the northern pier every morning.",
  ]);
  expect(document.title).toBe("Annual report");
  expect(document.listNotes()).toEqual([expect.stringMatching(/1 of the 3 pages .* omitted \(3\).*no text layer/)]);
});

test("a PDF names the pages that have not been extracted yet", async () => {
  const document = await parsePdf(readPdfFixture("report"), PDF_URL);
  await document.sections.next();
  expect(document.listNotes()).toEqual([expect.stringContaining("pages 1 to 1 of 3")]);
});

test.each([
  ["ใช\uf70bป\uf702", "ใช้ปี"],
  ["น\u0e4d\u0e49\u0e32", "น้ำ"],
  ["ท างาน", "ทำงาน"],
  ["น \u0e49า", "น้ำ"],
  ["จ\u0e33\u0e32นวน", "จำนวน"],
  ["ท\u0e48\u0e35", "ที่"],
  ["o\ufb03ce", "office"],
  ["มา ทำ งาน", "มา ทำ งาน"],
])("the glyphs %p are the text %p", (glyphs, text) => expect(repairText(glyphs)).toBe(text));

test.each([
  ["a declared charset", THAI_IN_WINDOWS_874, "TIS-620", "ข้าวหอม", undefined],
  ["a byte-order mark over the charset", Buffer.from("\ufeffข้าว", "utf16le"), "latin1", "ข้าว", undefined],
  ["undeclared UTF-8", Buffer.from("ข้าว"), undefined, "ข้าว", undefined],
  ["an unknown charset", Buffer.from("ข้าว"), "none", "ข้าว", undefined],
  ["undeclared Thai", THAI_IN_WINDOWS_874, undefined, "ข้าวหอม", "windows-874"],
  ["undeclared Latin", Buffer.from("Café crème", "latin1"), undefined, "Café crème", "windows-1252"],
])("text is decoded by %s", (_, bytes, charset, text, guessedEncoding) => {
  expect(decodeText(bytes, charset)).toEqual({ text, guessedEncoding });
});

test.each([
  ["text/csv", 'name,note\r\n"Rice, white","two\nlines"\r\nTea,', "name | note\nRice, white | two lines\nTea |"],
  ["text/csv", "name;price\nTea;1,50\nRice;2,25", "name | price\nTea | 1,50\nRice | 2,25"],
  ["text/csv", 'a,b\n"unclosed,1', 'a,b\n"unclosed,1'],
  ["text/tab-separated-values", "a,b\tc", "a,b | c"],
  [
    "application/json",
    String.raw`{"id":12345678901234567890,"a":"\u0e02\u0022","b":"\\u0e02"}`,
    String.raw`{"id":12345678901234567890,"a":"ข\u0022","b":"\\u0e02"}`,
  ],
  ["text/plain", "a\r\n\r\n  b\r\n", "a\n\n  b"],
])("%s %p is read as %p", async (type, source, text) => {
  expect(await getText(parseTextDocument(Buffer.from(source), type))).toBe(text);
});

test("long minified JSON gets one line for each record, and keeps its value", async () => {
  const records = Array.from({ length: 200 }, (_, id) => ({ id, text: 'a"},{b' }));
  const text = await getText(parseTextDocument(Buffer.from(JSON.stringify(records)), "application/json"));
  expect([text.split("\n").length, JSON.parse(text)]).toEqual([200, records]);
});

test.each([
  ["Application/PDF; qs=0.9", "", "application/pdf"],
  ["application/octet-stream", "attachment; filename*=UTF-8''%E0%B8%81.PDF", "application/pdf"],
  ["application/vnd.ms-excel", 'attachment; filename="a.csv"', "text/csv"],
  ["application/vnd.ms-excel", 'attachment; filename="a.xls"', undefined],
  ["application/ld+json", "", "application/ld+json"],
  ["text/html", "inline; filename=a.pdf", undefined],
])("the response %p, %p has the document type %p", (contentType, disposition, type) => {
  expect(getDocumentType(contentType, getFilename("http://site.invalid/get", disposition))).toBe(type);
});
