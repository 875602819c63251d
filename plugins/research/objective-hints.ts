/** Recognizes an objective that asks for information. Other task tools only arrive at a page. */
import { addUnaccentedVariants, createContainsPattern, normalizeText } from "../../src/text/index.ts";

const CLAUSE_START = "(?<=^|[,.;:] |(?:and|then|please|và|rồi|hãy|va|roi|hay) )";
const QUOTATION = /"[^"]*"|“[^”]*”|https?:\/\/\S+/g;

let patterns: { list: RegExp; question: RegExp } | undefined;

function createPatterns() {
  const list = createContainsPattern(
    `${CLAUSE_START}(?:list|collect|extract|scrape|export|gather|compile|enumerate)|(?:give me|make|create|provide|get) a (?:list|table)`,
    "(?:get|give me|show me|find|return|record|note|what are) (?:all|every|the (?:first|top|latest|last) (?:\\d+|three|five|ten))",
    "รวบรวม|ดึง(?:ข้อมูล|รายการ|โพสต์|ราคา|ตาราง)|เก็บ(?:ข้อมูล|รายการ|โพสต์|ราคา|รีวิว|ความคิดเห็น)|(?:ขอ|ทำ|แสดง|สรุป)(?:รายการ|รายชื่อ|ตาราง)|ลิสต์|\\d+ ?(?:อันดับ|รายการ|โพสต์)(?:แรก|ล่าสุด)",
    addUnaccentedVariants("liệt kê|thu thập|trích xuất|(?:lấy|lập|cho tôi) (?:danh sách|tất cả|bảng)"),
  );
  const question = createContainsPattern(
    `${CLAUSE_START}(?:what|who|when|where|which|why|how|compare|summari[sz]e|research|explain|answer)|find out|tell me|(?:check|see) (?:whether|if)`,
    "(?:find|look up|get|check) (?:the (?:price|date|number|cost|answer|population|opening hours)|how (?:much|many))",
    "อะไร|เท่าไ\\S*|เท่าใด|กี่|เมื่อไ\\S*|ที่ไหน|ใคร|ทำไม|อย่างไร|ยังไง|หรือไม่|ไหม$|เปรียบเทียบ|สรุป|หาคำตอบ",
    `${addUnaccentedVariants("là gì|bao nhiêu|khi nào|ở đâu|tại sao|vì sao|thế nào|so sánh|tóm tắt|tìm hiểu|cho tôi biết")}|là ai|mấy giờ`,
  );
  return { list, question };
}

export function classifyObjective(objective: string): "list" | "question" | undefined {
  patterns ??= createPatterns();
  const text = normalizeText(objective).replace(QUOTATION, "_");
  if (patterns.list.test(text)) return "list";
  return patterns.question.test(text) || text.endsWith("?") ? "question" : undefined;
}
