/** Patterns for page text in English, Thai, Vietnamese and Chinese. They match the output of `normalizeText`. */
import { createContainsPattern, createExactPattern, createPrefixPattern } from "../../src/text/index.ts";

export const PERIPHERAL_REGION = /^(?:navigation|banner|contentinfo|complementary|search)$/;
export const SPONSORED_LABEL = /^(?:ad|sponsored|โฆษณา|quảng cáo|广告)(?:$|[ :·])/;
/** A line that repeats the query: a heading, a count, a spelling suggestion, an offer to create the page. */
export const QUERY_ECHO = createContainsPattern(
  "search(?:ed|ing|es)?|results?|showing|matches|matching|found|query|did you mean|create (?:the|this|a)",
  "ค้นหา|คำค้น|ผลลัพธ์|พบ ?\\d",
  "kết quả|tìm (?:kiếm|thấy)|từ khóa",
  "搜索|结果",
);
/** Words that describe the kind of result, and that a relevant result need not contain. */
export const GENERIC_QUERY_WORD = createContainsPattern(
  "news|latest|recent|today|articles?|videos?|information|about|how|with|from|near",
  "ข่าว|ล่าสุด|วันนี้|บทความ|ข้อมูล|เกี่ยวกับ|วิธี",
  "tin tức|^tin|mới nhất|hôm nay|bài viết|về|cách",
  "新闻|最新|今天|关于",
);
export const MISSING_PAGE_TEXT = createContainsPattern(
  "(?:page|topic|article) (?:that )?does(?:n['’]t| not) exist|no text in this page|does not have an? (?:article|page) with",
  "(?:หน้า|หัวข้อ|บทความ).{0,20}ยังไม่มี|ยังไม่มี(?:หน้า|หัวข้อ|บทความ)|ไม่มีข้อความในหน้านี้",
  "(?:trang|chủ đề).{0,20}(?:chưa|không) tồn tại|chưa có (?:trang|bài viết) ",
  "(?:页面|主题)(?:尚|还)?不存在",
);
export const EDITOR_LABEL = createContainsPattern(
  "creat(?:e|ing)|edit(?:ing)?|new page|source",
  "สร้าง|แก้ไข",
  "tạo|sửa",
  "创建|编辑",
);
export const EDITOR_URL = /[?&](?:(?:action|do)=(?:edit|create|new)|redlink=)|\/_?(?:new|edit)(?:$|[/?])/;
export const SUBMIT_LABEL = createPrefixPattern(
  "submit|go|search|apply|filter|sort|update|ok",
  "ค้นหา|ตกลง|กรอง|ใช้",
  "tìm|lọc|áp dụng",
  "搜索|确定|筛选",
);
export const NO_RESULTS_TEXT = createContainsPattern(
  "(?<![\\d,.])(?:no|0|zero) (?:\\p{L}+ )?(?:results?|match(?:es)?|products?|items?|hits?|documents?|pages?)(?: (?:were |was )?found| for| match\\p{L}*|(?=[.!]|$))|did(?:n['’]t| not) (?:match|find|return) any|nothing (?:was )?(?:found|matche[sd])|could(?:n['’]t| not) find any",
  "ไม่พบ|ไม่มี(?:ผล|สินค้า|รายการ)|(?<![\\d,.])0 (?:รายการ|ผล)",
  "không (?:tìm thấy|có (?:kết quả|sản phẩm))|(?<![\\d,.])0 (?:kết quả|sản phẩm)",
  "没有找到|未找到|没有(?:相关|搜索)?结果|无结果",
);
export const RESULT_COUNT = createContainsPattern(
  "(?<![\\d,.])[1-9][\\d,.]* (?:search )?(?:results?|match(?:es)?|hits?)",
  "พบ ?[1-9][\\d,]* (?:รายการ|ผล)",
  "(?<![\\d,.])[1-9][\\d.]* kết quả",
);
/** Conditional text such as "If you found nothing, try…" also appears on pages with results. */
export const CONDITIONAL_WORD = createContainsPattern("if", "หาก|ถ้า", "nếu", "如果|若");
export const ERROR_TEXT = createContainsPattern(
  "error|invalid|is required|required field|failed|please (?:enter|fill|select|choose)|must (?:be|not)|try again|went wrong",
  "ผิดพลาด|ไม่ถูกต้อง|กรุณา(?:กรอก|ระบุ|เลือก)",
  "lỗi|không hợp lệ|vui lòng (?:nhập|chọn)|bắt buộc",
  "错误|无效|失败|必填|请(?:输入|填写|选择)",
);
export const NOT_FOUND_TEXT = createContainsPattern(
  "404|page not found|^not found|does(?:n['’]t| not) exist",
  "ไม่พบหน้า|ยังไม่มีหัวข้อ",
  "không (?:tìm thấy trang|tồn tại)",
  "页面不存在|找不到",
);
export const REJECT_LABEL = createPrefixPattern(
  "reject|decline|refuse|(?:only |use )?(?:strictly )?(?:necessary|essential)",
  "ปฏิเสธ",
  "từ chối",
  "(?:全部)?拒绝",
);
export const CLOSE_LABEL = createExactPattern(
  "close(?: \\p{L}+)?|dismiss|no,? thanks|not now|maybe later|skip|[×✕x]",
  "ปิด|ไว้ทีหลัง|ไม่ใช่ตอนนี้",
  "đóng|để sau|bỏ qua",
  "关闭|以后再说|跳过",
);
export const COOKIE_NOTICE = createContainsPattern("cookies?", "คุกกี้");
export const ACCEPT_LABEL = createPrefixPattern(
  "got it|ok(?:ay)?|i understand|accept|allow|agree",
  "รับทราบ|ตกลง|ยอมรับ",
  "đã hiểu|đồng ý|chấp nhận",
  "知道了|(?:全部)?接受|同意",
);
export const SEARCH_LABEL = createContainsPattern(
  "search\\p{L}*|query|keywords?|find|q",
  "ค้น",
  "tìm|từ khóa",
  "搜|查询",
);
