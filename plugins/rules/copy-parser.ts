import type { NamedTarget, Operation } from "../../src/core/index.ts";
import type { GoalText } from "../../src/text/index.ts";
import { parseTargets } from "./target-parser.ts";

const COPY_CLAUSES = [
  /^copy (?:the (?:text|value|contents?) (?:in|from|of) )?(.+?)(?:,? (?:and )?paste (?:it )?in(?:to)?| into) (.+)$/i,
  /^(?:enter|type) the value of (.+?) in(?:to)? (.+)$/i,
  /^คัดลอก(?:(?:ข้อความ|ค่า)(?:ใน|จาก|ของ))? ?(.+?) ?(?:และ|ไป|มา)(?:วาง|ใส่)(?:ลง)?(?:ใน|ที่) ?(.+)$/,
  /^sao chép (?:(?:nội dung|giá trị) (?:trong|từ|của) )?(.+?)(?:,? (?:và )?dán)? vào (.+)$/i,
];

/** Parses a clause that types a value which the page shows. */
export function parseCopy(
  clause: string,
  goalText: GoalText,
): { parses: Operation[]; textSources: NamedTarget[] } | undefined {
  const [, source, field] = COPY_CLAUSES.map((pattern) => pattern.exec(clause)).find(Boolean) ?? [];
  if (!source || !field) return undefined;
  const parses = parseTargets(field, goalText).map((target): Operation => ({ action: "type", target, text: "" }));
  return parses.length > 0 ? { parses, textSources: parseTargets(source, goalText) } : undefined;
}
