/** Patterns for goals in English, Thai, Vietnamese and Chinese. */
import {
  addUnaccentedVariants,
  createContainsPattern,
  createExactPattern,
  createPrefixPattern,
  createSuffixPattern,
  joinAlternatives,
  SEARCH_VERBS,
} from "../../src/text/index.ts";

/** In matching order: longer and more specific phrases first. */
export const VERB_PATTERNS = {
  /** Clauses that a read-only task satisfies by itself. Any other prohibition is a condition, and is not ignored. */
  ignore: createExactPattern(
    "stop(?: there| here)?|(?:do not|don't|never) (?:(?:buy|purchase|order|post|like|comment|share|follow|send|change|edit|delete|(?:log|sign) ?(?:in|up)|add)\\b.*)|that's all|(?:read|view|show me) (?:it|that|the page)|wait (?:for|until) (?:it|the (?:page|results?))(?: to load| loads)?",
    "หยุด|(?:ห้าม|ไม่ต้อง|อย่า)(?:กด)?(?:ซื้อ|สั่ง|โพสต์|ไล[คก]์|ถูกใจ|แชร์|คอมเมน|แก้|ลบ|ส่ง|ล็อกอิน).*|อ่าน",
    addUnaccentedVariants("dừng(?: lại)?|(?:đừng|không) (?:mua|đăng|thích|bình luận|chia sẻ|sửa|xóa|gửi).*"),
    "停止|不要(?:购买|买|点赞|评论|发|删除).*",
  ),
  /** Says where to look for the control of the next clause. */
  explore: createExactPattern(
    "(?:switch between|(?:go|look|navigate|browse) through|(?:expand|open)(?=.* to find$)) (?:all )?(?:the )?(?:\\S+ )?(?:tabs|sections|panels|tree|folders|menus)(?: below)?(?:,? to find)?",
    "(?:สลับ|ไล่ดู|(?:เปิด|ขยาย)(?=.*เพื่อหา$))(?:แต่ละ|ทุก)?(?:แท็บ|หัวข้อ|ส่วน|โฟลเดอร์|เมนู)(?:เพื่อหา)?",
    "(?:chuyển (?:qua lại )?(?:giữa|qua)|duyệt qua|mở(?: rộng)?(?=.* để tìm$)) các (?:thẻ|tab|mục|phần|thư mục)(?: để tìm)?",
  ),
  nextPage: createExactPattern(
    "(?:(?:go|move|navigate|continue|turn)(?: on)? to |open |show |view )?(?:the )?next page(?: of (?:the )?results)?",
    "(?:ไป(?:ที่|ยัง)?|เปิด|ดู)?หน้า(?:ถัดไป|ต่อไป)",
    addUnaccentedVariants("(?:(?:đi |chuyển )?(?:sang|đến|tới|qua) |mở |xem )?trang (?:sau|tiếp(?: theo)?|kế tiếp)"),
    "(?:转到|打开|翻到)?下一页",
  ),
  back: createExactPattern(
    "(?:go|navigate) back|return to the previous page",
    "ย้อนกลับ|กลับ(?:ไป)?หน้า(?:ก่อน(?:หน้า)?|ที่แล้ว)",
    addUnaccentedVariants("quay lại(?: trang trước)?"),
    "返回(?:上一页)?|后退",
  ),
  signIn: createPrefixPattern("(?:log|sign) ?in", "เข้าสู่ระบบ|ล็อกอิน", addUnaccentedVariants("đăng nhập"), "登录"),
  scroll: createPrefixPattern("scroll", "เลื่อน", addUnaccentedVariants("cuộn"), "向?[上下]?滚动"),
  submit: createExactPattern(
    "submit(?: (?:it|the (?:\\S+ )?(?:form|search|query|filters?)))?|(?:press|hit) (?:the )?(?:enter|return)(?: key)?|apply (?:it|them|the filters?)|search|run the search",
    "ส่ง(?:แบบ)?ฟอร์ม|กด ?(?:enter|เอ็นเทอร์)|ค้นหา",
    addUnaccentedVariants("gửi(?: biểu mẫu| form)?|(?:nhấn|bấm) enter|tìm kiếm"),
    "提交(?:表单)?|按(?:下)?回车键?|搜索",
  ),
  fill: createExactPattern(
    "(?:fill (?:in |out )?|complete |enter )(?:the |all )?(?:\\S+ )?(?:form|fields|values|details)(?: (?:with|using) (?:the |these |my )?(?:\\S+ )?(?:values|details|data))?",
    "กรอก(?:แบบ)?(?:ฟอร์ม|ข้อมูล)",
    addUnaccentedVariants("điền(?: vào)? (?:biểu mẫu|form|thông tin)"),
    "填写(?:表单|表格|信息)",
  ),
  search: createPrefixPattern(...SEARCH_VERBS),
  find: createPrefixPattern(
    "find(?! and (?:click|tap))|look for|locate",
    "หา",
    addUnaccentedVariants("tìm"),
    "查找|找到|寻找|找",
  ),
  uncheck: createPrefixPattern(
    "un-?tick|un-?check|deselect|(?:turn|switch) off|disable",
    "ยกเลิก(?:การ)?(?:เลือก|ติ๊ก)|เอาติ๊กออก(?:จาก)?|ปิดใช้งาน",
    addUnaccentedVariants("bỏ (?:chọn|tích|đánh dấu)|tắt"),
    "取消(?:勾选|选中)",
  ),
  check: createPrefixPattern(
    "tick|check(?! (?:out|if|whether|that|what|how))|(?:turn|switch) on|enable",
    "ติ๊ก(?:ถูก|เลือก)?(?:ที่)?|ทำเครื่องหมาย(?:ที่)?|เปิดใช้งาน",
    addUnaccentedVariants("đánh dấu|tích(?: chọn| vào)?|bật"),
    "勾选|选中|启用",
  ),
  expand: createPrefixPattern("expand|unfold", "ขยาย|กาง", addUnaccentedVariants("mở rộng"), "展开"),
  collapse: createPrefixPattern("collapse", "ย่อ|ยุบ", addUnaccentedVariants("thu gọn"), "收起|折叠"),
  sort: createPrefixPattern(
    "(?:sort(?:ed)?|order)(?: (?:the |all )?(?:search )?\\S+)? by",
    "(?:จัด)?เรียง(?:ลำดับ)?(?:ผลลัพธ์|สินค้า)?(?:ตาม|จาก|(?=ราคา))",
    addUnaccentedVariants("sắp xếp(?: kết quả| sản phẩm)? theo"),
    "按(?=.+排序$)",
  ),
  filter: createPrefixPattern("filter(?: (?:the |all )?\\S+)? by", "กรองตาม", addUnaccentedVariants("lọc theo")),
  choose: createPrefixPattern("choose|select|pick", "เลือก", addUnaccentedVariants("chọn"), "选择|選擇"),
  set: createPrefixPattern(
    "set|change|fill(?: in| out)?",
    "ตั้ง(?:ค่า)?|เปลี่ยน",
    addUnaccentedVariants("đặt|đổi"),
    "[把将]",
  ),
  enter: createPrefixPattern(
    "type(?: in)?|enter|input",
    "กรอก|พิมพ์|ใส่|ป้อน",
    `${addUnaccentedVariants("nhập|điền")}|gõ`,
    "输入|填写|填入",
  ),
  hover: createPrefixPattern(
    "hover(?: over| on)?",
    "(?:ชี้|วาง)เมาส์(?:ที่|บน)?",
    addUnaccentedVariants("(?:di|rê) chuột (?:qua|vào|lên)"),
    "悬停在?",
  ),
  dismiss: createPrefixPattern(
    "close|dismiss|accept|reject|decline",
    "ปิด|ยอมรับ|ปฏิเสธ",
    addUnaccentedVariants("đóng|chấp nhận|từ chối"),
    "关闭|接受|拒绝",
  ),
  click: createPrefixPattern(
    "(?:find and )?(?:click|tap)(?: on)?|press|hit|toggle|activate|focus(?: into| on| in)?",
    "(?:คลิก|กด|แตะ)(?:ที่|เข้า|เปิด)?",
    addUnaccentedVariants("(?:nhấp|bấm|nhấn|ấn|click)(?: chuột)?(?: vào| chọn)?"),
    "点击|点开|单击|點擊|按下",
  ),
  open: createPrefixPattern(
    "open(?: up)?|(?:go|navigate|browse|head|get|jump|switch|move|take me|continue|drill down)(?: on| over)? (?:to|into)|visit|follow|view|show(?: me)?|read|reach|bring up|pull up",
    "เปิด(?:ดู|อ่าน|ไปที่)?|ไป(?:ที่|ยัง)?|เข้า(?:ไป)?(?:ที่|ดู|ยัง|สู่|ใน)?|ดู|อ่าน|ตาม(?=ลิงก์)",
    addUnaccentedVariants(
      "mở|(?:đi|chuyển) (?:tới|đến|vào|sang|theo)|vào|đến|tới|truy cập(?: vào)?|xem|đọc|theo(?= liên kết)",
    ),
    "打开|打開|进入|前往|转到|跳转到|切换到|访问|查看|去",
  ),
  /** Verbs that start a clause but have no rule. */
  unsupported: createPrefixPattern(
    "collect|gather|provide|identify|record|write|describe|explain|determine|output|display|export|calculate|browse|review|use|tell|report|summari[sz]e|return|give|list|extract|get|count|compare|verify|confirm|make sure|ensure|check|note|copy|download|see|answer|add|buy|delete|remove|send|post|share|like|save|sign|wait|drag|sort|filter|apply|submit|what|which|who|how|when|where|why",
    "รวบรวม|เก็บ|จด|คัดลอก|แปล|บอก|สรุป|รายงาน|เปรียบเทียบ|ตรวจสอบ|นับ|ดึง|เพิ่ม|ซื้อ|ลบ|ส่ง|บันทึก",
    addUnaccentedVariants(
      "cho (?:tôi |mình )?biết|thu thập|liệt kê|tổng hợp|tóm tắt|báo cáo|so sánh|kiểm tra|lấy|đếm|thêm|xóa|gửi|lưu",
    ),
    "告诉|总结|报告|比较|检查|提取|统计|获取|添加|删除|发送|保存",
  ),
};

/** Vietnamese verbs without their accents, some of which are English words or names. */
export const UNACCENTED_VERB = /^(?:bat|tat|dat|doi|dong|dung|an|den|toi|doc|mo|tim|dem|lay|them|gui|luu|nhan)\b/i;

export type Verb = keyof typeof VERB_PATTERNS;

/** Nouns that indicate a page to navigate to, as opposed to a control on the current page. */
const PAGE_NOUNS = [
  "(?:web ?)?page|documentation|docs|article|module|package|chapter|entry|reference",
  "หน้า(?:เว็บ)?|เอกสาร(?:ประกอบ)?|บทความ|โมดูล|มอดูล|แพ็[กค]เกจ",
  addUnaccentedVariants("trang|tài liệu|bài viết|mô[- ]?đun|thư viện|gói"),
  "页面|页|文档|文章|模块",
];
export const PAGE_NOUN = createContainsPattern(...PAGE_NOUNS);

export const ROLE_NOUNS: [RegExp, string][] = [
  [createContainsPattern("radio"), "radio"],
  [createContainsPattern("button", "ปุ่ม", "nút", "按钮"), "button"],
  [createContainsPattern("link", "ลิง[กค]์", "liên kết", "链接"), "link"],
  [createContainsPattern("tab", "แท็บ", "thẻ", "标签页?|选项卡"), "tab"],
  [createContainsPattern("check ?box", "ช่องทำเครื่องหมาย", "hộp kiểm", "复选框"), "checkbox"],
  [createContainsPattern("slider"), "slider"],
  [createContainsPattern("spinner"), "spinbutton"],
  [createContainsPattern("list|drop-?down", "danh sách", "下拉框"), "combobox"],
  [createContainsPattern("text ?area"), "textarea"],
  [createContainsPattern("field|input|text ?box|^text$", "ช่อง", "ô", "输入框"), "textbox"],
];

const ELEMENT_NOUNS = [
  ...PAGE_NOUNS,
  "(?:radio )?button|links?|tab|section|menu(?: item)?|item|option|check ?box|box|switch|toggle|slider|spinner|widget|(?:text |input )?field|(?:text )?input|text ?(?:box|area)|drop-?down|(?:scroll )?list|select|panel|accordion|heading|header|table|column|row|card|icon|(?:web ?)?site|category|filter|function|class|method|node|(?:file or )?folder(?: or file)?|file(?= named| called)",
  "ปุ่ม|เว็บ(?:ไซต์)?|ลิง[กค]์|แท็บ|หัวข้อ|ส่วน|เมนู|ตัวเลือก|ช่อง|รายการ|หมวด(?:หมู่)?|ฟังก์ชัน|คลาส|ตาราง|แถว",
  `${addUnaccentedVariants("nút|liên kết|đường dẫn|thẻ|mục|phần|tùy chọn|hộp kiểm|trường|danh sách|danh mục|hàm|lớp|hàng")}|bảng|ô`,
  "按钮|链接|标签页?|选项卡?|部分|章节|菜单|复选框|输入框|下拉框|框|字段|栏|函数",
];
export const LEADING_STOP_WORD = createPrefixPattern(
  "the|an?|its|from|letter|number|to|for|of|on|about|named|called|titled|labell?ed|that says|python(?:'s)?(?= \\S+ module)",
  "ของ|จาก|ชื่อ(?=\\s)|ที่(?:ชื่อ|เขียน)(?:ว่า)?|คำว่า|เกี่ยวกับ|เรื่อง|สำหรับ",
  addUnaccentedVariants("của|về|có tên(?: là)?|dành cho"),
  "名为|关于",
  ...ELEMENT_NOUNS,
);
export const TRAILING_STOP_WORD = createSuffixPattern(
  "'s|there|below|above",
  "นั้น|นี้",
  addUnaccentedVariants("đó|này"),
  "的|[中里内上]",
  ...ELEMENT_NOUNS,
);

/** Separates a name from its container: a row, list or page. */
export const CONTAINER_SEPARATOR = new RegExp(
  joinAlternatives(
    "for|of|in|inside|within|under|from|on|next to|beside|via|through|using|with|as",
    "ของ|ใน|จาก|ใต้|ข้าง|ผ่าน",
    `${addUnaccentedVariants("của|trong|dưới|bên cạnh|trên")}|từ|ở`,
    "中的|里的|下的|的",
  ),
  "giu",
);
/** Separates a value from its field: "Hue in City". */
export const VALUE_FIELD_SEPARATOR = new RegExp(
  joinAlternatives("into|in|as|for", "(?:ลง)?ใน|ที่(?=ช่อง)", addUnaccentedVariants("vào|trong"), "到"),
  "giu",
);
/** Separates a field from its value: "City to Hue". */
export const FIELD_VALUE_SEPARATOR = new RegExp(
  `${joinAlternatives("to|with|as", "เป็น|ว่า|ด้วย", addUnaccentedVariants("thành|là|bằng"), "(?:设置?|改)[为成]|为")}|[=:]`,
  "giu",
);
/** In Chinese the location precedes the verb: 在搜索框中输入… */
export const LEADING_LOCATION = /^[在从](.+?)(?:中|里|内|上)?(?=输入|填写|填入|选择|点击|勾选|搜索|查找|打开)/;

export const RESULT_NOUN = createContainsPattern(
  "(?:search )?results?|hits?|match(?:es)?",
  "ผล(?:ลัพธ์|การค้นหา)",
  addUnaccentedVariants("kết quả(?: tìm kiếm)?"),
  "(?:搜索)?结果|結果",
);
/** After a search, these phrases refer to one of its results. */
export const RESULT_REFERENCE = createExactPattern(
  "(?:it|its|that|this|their|one|product|video|post|story|news|listing|best|top|matching|relevant|corresponding|right|most|external|own|found|link|item|up|\\s)*",
  "(?:มัน|นั้น|อัน|ชิ้น|ตัว|รายการ|เรื่อง|ข่าว|สินค้า|วิดีโอ|ที่(?:เจอ|พบ|ตรง(?:กัน)?|เกี่ยวข้อง)(?:ที่สุด)?|ดังกล่าว|ขึ้นมา|\\s)*",
  `(?:${addUnaccentedVariants("nó|đó|cái|sản phẩm|video|tin|bài|phù hợp(?: nhất)?|tương ứng|tìm được|ra")}|\\s)*`,
  "(?:它|其|该|这个|那个|商品|产品|视频|新闻|对应|相关|[个条项]|\\s)*",
);

export const ORDINAL_WORDS: [RegExp, number][] = [
  [
    "first|1st|top(?= (?:search )?(?:result|hit|link|match))|แรก(?:สุด)?|(?:ลำดับ|อันดับ)?ที่ ?(?:หนึ่ง|1)|第[一1][个条项]?|首[个条]",
    "đầu tiên|thứ nhất|đầu",
  ],
  ["second|2nd|(?:ลำดับ|อันดับ)?ที่ ?สอง|第二[个条项]?", "thứ hai"],
  ["third|3rd|(?:ลำดับ|อันดับ)?ที่ ?สาม|第三[个条项]?", "thứ ba"],
  ["fourth|(?:ลำดับ|อันดับ)?ที่ ?สี่|第四[个条项]?", "thứ tư"],
  ["fifth|(?:ลำดับ|อันดับ)?ที่ ?ห้า|第五[个条项]?", "thứ năm"],
  ["sixth|ที่ ?หก|第六[个条项]?", "thứ sáu"],
  ["seventh|ที่ ?เจ็ด|第七[个条项]?", "thứ bảy"],
  ["eighth|ที่ ?แปด|第八[个条项]?", "thứ tám"],
  ["ninth|ที่ ?เก้า|第九[个条项]?", "thứ chín"],
  ["tenth|ที่ ?สิบ|第十[个条项]?", "thứ mười"],
].map(([otherLanguages = "", vietnamese = ""], index) => [
  createContainsPattern(otherLanguages, addUnaccentedVariants(vietnamese)),
  index + 1,
]);
export const LAST_ORDINAL = createContainsPattern(
  "last",
  "สุดท้าย",
  addUnaccentedVariants("cuối cùng"),
  "最后一?[个条项]?",
);
export const NUMERIC_ORDINAL =
  /\b(\d+)(?:st|nd|rd|th)\b|(?:#|number |no\. |ที่ ?|thứ |số |第)(\d+)[个条项]?|(?<=result )(\d+)/iu;

/** Question words and superlatives. Name matching cannot resolve a goal that contains one. */
export const QUESTION_WORD = createContainsPattern(
  "what|which|who|how|when|where|why|whether|cheapest|price|cost|best|latest|newest|most|least|\\p{L}+est (?:one|item)|out",
  "อะไร|เท่าไ[หร]+่?|กี่|ที่สุด|ราคา|ไหน",
  `${addUnaccentedVariants("bao nhiêu|nhất|nào")}|giá|gì`,
  "什么|多少|哪|最|价格",
);
