/** Patterns for the start of a normalized clause in English, Thai, Vietnamese and Chinese. U+E000 is a quotation. */
import { addUnaccentedVariants } from "../../src/text/index.ts";
import type { WriteKind } from "./write-kinds.ts";

const DETERMINER =
  "it|them|this|that|these|those|the|an?|my|our|your|his|her|their|its|all|any|every|each|some|another|both|new|\\d+|one|two|three|four|five|@\\w+|\\ue000";
/** A lookahead for the start of a direct object, which shows that the preceding word is a verb. */
const BEFORE_OBJECT = `(?= (?:${DETERMINER})(?:[ ,]|$))`;
/** The same, but the object may be a name: only words that make the verb a noun are excluded. */
const BEFORE_NAME =
  "(?= (?!(?:of|for|on|in|at|to|and|or|is|are|history|log|notes?|page|button|menu|tab|link|date|time)\\b))";
/** Up to `count` words within one noun phrase. */
const matchModifiers = (count: number) =>
  `(?:(?!(?:of|for|to|from|with|in|on|about|by|and|that|which) )\\S+ ){0,${count}}`;

/** What a site stores for a user. */
const STORED_OBJECT =
  "(?:account|profile|(?:wish|watch|play) ?list|(?:shopping|reading|favou?rites) list|favou?rite|bookmark|collection|board|album|library|folder|alert|reminder|subscription|repo(?:sitory)?|project|issue|ticket|pull request|event|poll|listing|group|channel|document|note|task|entry|draft|trip|portfolio|registry|calendar|queue|address book|contact)s?";
/** State of the current view, which a reading goal changes too. */
const VIEW_OBJECT =
  "(?:filter|facet|sort|sorting|search|query|result|view|layout|tab|page|map|chart|graph|range|date|language|currency|unit|region|location|country|city|zip|theme|zoom|size|colou?r|categor(?:y|ie)|dropdown|selection|slider|field|box|input|checkbox|option|url|comparison|calculator|screenshot)s?";
const NOT_VIEW = `(?! ${matchModifiers(4)}${VIEW_OBJECT}\\b)`;
/** "Create a table of prices" asks for the format of the answer. */
const NOT_ANSWER = `(?! ${matchModifiers(4)}(?:list|table|summary|overview|comparison|report|outline|timeline|ranking|breakdown|chart|csv|json|spreadsheet|file|answer|paragraph|sentence|note of|itinerary|route|guide|glossary|sheet)s?\\b(?! (?:titled|named|called|\\ue000)))`;
const OWNED = "(?:my|your|our)";
const SETTING =
  "(?:settings?|preferences?|privacy|notifications?|password|e-?mail|bio|avatar|(?:user|display )name|status|visibility|permissions?|address|2fa|two-factor)";

const THAI_STORED_OBJECT =
  "(?:โปรไฟล์|บัญชี|ที่อยู่|ชื่อ|รูป|เบอร์|อีเมล|ข้อมูล|สถานะ|การตั้งค่า|โพสต์|ความคิดเห็น|คอมเมน[ตท]์|ข้อความ|เพจ|กลุ่ม|อัลบั้ม|เพลย์ลิสต์|กิจกรรม|รายการโปรด|เอกสาร|โฟลเดอร์|บทความ|การแจ้งเตือน|ประกาศ)";
const VIETNAMESE_STORED_OBJECT =
  "(?:hồ sơ|tài khoản|địa chỉ|tên|ảnh|số điện thoại|email|thông tin (?:cá nhân|tài khoản)|tiểu sử|trạng thái|cài đặt|bài|bình luận|tin nhắn|nhóm|album|danh sách (?:phát|yêu thích|mới)|sự kiện|tài liệu|thư mục|trang mới)";
const CHINESE_STORED_OBJECT =
  "(?:资料|账[号户]|地址|昵称|名字|头像|手机号|邮箱|签名|设置|帖子|评论|文章|群|相册|歌单|收藏夹|活动|文档|文件夹|仓库|提醒)";

export const WRITE_INSTRUCTIONS: Record<WriteKind, string[]> = {
  like: [
    `(?:un)?like(?=$| (?:it|them|this|his|her|their|my|all|every|each|and|@\\w+|\\d+)\\b| .{0,60}(?:post|photo|picture|video|comment|page|tweet|reel|stor(?:y|ie)|song|track|article|review|answer|one)s?\\b)|dislike${BEFORE_OBJECT}|(?:add|save) .{0,120}(?:to|in|as) (?:${OWNED} |an? |the )?(?:favou?rites?|bookmarks)|(?:up|down)vote|vote (?:for|on)|react to|(?:rate|star|favou?rite|bookmark)${BEFORE_OBJECT}|(?:give|leave) .{0,30}(?:like|thumbs up|stars?|rating)`,
    "(?:กด)?(?:ถูกใจ|ไล[คก]์)|โหวต|ให้คะแนน",
    addUnaccentedVariants("(?:bấm|nhấn|ấn) (?:thích|like)|thả tim|thích (?:bài|trang|video|ảnh)"),
    "(?:给.{0,20})?(?:点赞|點讚)|收藏[这该此]|投票给",
  ],
  comment: [
    `comment(?: on|${BEFORE_OBJECT})|reply|(?:write|leave|add|post|submit|create|compose|draft) (?:an? |my |your |the )?${matchModifiers(3)}(?:comment|reply|review|testimonial)|(?:write|post|submit) an? ${matchModifiers(2)}answer to|respond to`,
    "คอมเมน[ตท]์(?!ล่าสุด|ของ|ที่)|แสดงความคิดเห็น(?:ว่า|ใน|ใต้|บน)|ตอบกลับ|เขียน(?:รีวิว|ความคิดเห็น|คอมเมน)",
    addUnaccentedVariants(
      "bình luận(?= (?:vào|bài|rằng|là|dưới|lên|\\ue000))|trả lời (?:bình luận|tin nhắn)|viết (?:bình luận|đánh giá)",
    ),
    "(?:发表|写)评论|评论[这该此一说\\ue000]|回复|留言说",
  ],
  post: [
    `(?:post|publish)(?:${BEFORE_OBJECT}| (?:to|on|about|hello))|tweet(?=$| )|(?:create|write|make|compose|draft|start|initiate|schedule) an? ${matchModifiers(3)}(?:post|tweet|status|story|thread|topic|discussion|poll)|ask an? ${matchModifiers(2)}question (?:on|in)|list .{1,60} for sale on`,
    "โพสต์(?!ล่าสุด|ยอด|ที่|ของ|ไหน)|ทวีต|เผยแพร่|ตั้งกระทู้",
    `${addUnaccentedVariants("đăng (?:bài|ảnh|video|status|tin|lên|một)")}|đăng(?= \\ue000)`,
    "发布(?!时间|日期|会|说明)|发帖|发一?[条个篇]",
  ],
  share: [
    `share${BEFORE_OBJECT}(?!.{0,80} with me)(?! (?:the|its|their|your) ${matchModifiers(3)}(?:title|name|price|detail|result|finding|summary|number|headline)s?\\b)|retweet|repost|invite${BEFORE_NAME}|forward${BEFORE_OBJECT}`,
    "แชร์|รีทวีต|ส่งต่อ|(?:เชิญ|ชวน)(?:เพื่อน|สมาชิก|.{1,30}(?:เข้า|ร่วม))",
    `${addUnaccentedVariants("chia sẻ|chuyển tiếp|mời (?:bạn|thành viên)")}|mời .{1,40}(?:vào|tham gia)`,
    "分享|转发|邀请(?!码|函)",
  ],
  follow: [
    "(?:un)?follow(?! .{0,80}(?:links?|path|trail|breadcrumbs?|results?|instructions|steps)(?: |$))(?= (?:@|him|her|them|.{0,40}(?:account|user|channel|profile|seller|shop|author)|(?:this|that) page))|unfollow|(?:un)?subscribe (?:to|me|from)|join (?:the |this |that |an? )?(?:\\S+ ){0,4}(?:group|community|channel|server|club|forum|subreddit|program|event|waitlist|mailing list)|(?:un)?subscribe$|unfriend|(?:un)?block (?:@|him|her|them|.{0,30}(?:user|account|seller))|leave (?:the|this|that) (?:\\S+ ){0,3}(?:group|community|channel)|(?:accept|decline) .{0,30}(?:friend request|invitation|invite)|rsvp|add .{1,40} as a friend",
    "กดติดตาม|ติดตาม(?:เพจ|ช่อง|บัญชี|ร้าน)|เพิ่มเพื่อน|เข้าร่วมกลุ่ม",
    addUnaccentedVariants("theo dõi (?:trang|kênh|tài khoản)|kết bạn|tham gia nhóm"),
    "关注[这该此他她]|加好友|订阅[这该此]",
  ],
  message: [
    `(?:compose|write|draft) an? ${matchModifiers(2)}(?:message|e-?mail)|unsend|send(?:${BEFORE_OBJECT}| (?:him|her|money|messages?|e?mails?))|(?:message|dm|e-?mail|text|contact)(?= (?:the (?:seller|owner|author|shop)|him|her|them|my|@))|chat with`,
    "ส่ง(?:ข้อความ|อีเมล|แช[ทต])|ทัก(?:แช[ทต]|หา|ไป)",
    addUnaccentedVariants("nhắn tin|gửi (?:tin|email|thư|lời)"),
    "发送|发(?:消息|私信|邮件)|私信|给.{1,20}发",
  ],
  upload: [
    `(?:upload|attach)(?:${BEFORE_OBJECT}| \\S+\\.\\w{2,4})`,
    "อั[ปพ]โหลด",
    addUnaccentedVariants("tải(?: \\S+){0,3} lên"),
    "上传",
  ],
  cart: [
    "(?:add|put) .{0,120}(?:to|in|into) (?:the |my |your |a )?(?:shopping )?(?:cart|bag|basket|wish ?list|order)|(?:update|change|remove|empty|clear) (?:.{0,80} (?:in|from) )?(?:the|my|your) (?:shopping )?(?:cart|basket)",
    "(?:เพิ่ม|หยิบ|ใส่).{0,60}(?:ตะกร้า|รถเข็น)",
    addUnaccentedVariants("(?:thêm|cho|bỏ) .{0,80}vào giỏ"),
    "(?:把|将)?.{0,30}(?:加入|加到|添加到|放入)购物车",
  ],
  order: [
    `buy(?=$| )|(?:purchase|book|reserve|(?:pre-?)?order(?! .{0,60}by ))${BEFORE_OBJECT}|(?:place|make|schedule) (?:an?|the|my|your) ${matchModifiers(2)}(?:order|bid|offer|reservation|booking|appointment|purchase)|bid on|(?:renew|redeem|upgrade) (?:my|your|it)|check ?out(?:$| (?:now|with|my cart|the cart))|complete (?:the|my) (?:purchase|checkout|order)|cancel (?:the|my|your|an?|that|this) ${matchModifiers(3)}(?:order|subscription|booking|reservation|appointment|membership)`,
    "(?:สั่ง)?ซื้อ|สั่ง(?:อาหาร|สินค้า|ของ)|จอง",
    addUnaccentedVariants("mua(?! sắm| bán)|đặt (?:hàng|mua|phòng|vé|bàn|chỗ)"),
    "购买(?!记录|指南|须知)|買|买|下单|预订|订购",
  ],
  pay: [
    `pay(?:$| (?:for|with|by|now)|${BEFORE_OBJECT})|donate(?=$| )|(?:transfer|withdraw)(?= [$€£฿\\d]| money| funds)`,
    "ชำระ(?:เงิน)?|จ่าย(?:เงิน)?|โอนเงิน|บริจาค",
    addUnaccentedVariants("thanh toán|chuyển (?:tiền|khoản)"),
    "支付(?!方式|宝)|付款(?!方式)|转账",
  ],
  account: [
    "sign (?:me )?up|register(?:$| (?:an?|for|me|with))|enrol+ (?:in|me)|create (?:an?|my|your) (?:new |free )?account|(?:deactivate|close) (?:my|your) account|(?:log|sign) (?:me )?out|(?:change|reset|update) (?:my|your) (?:password|e?mail|profile|name|address)",
    "สมัครสมาชิก|ลงทะเบียน|ออกจากระบบ|เปลี่ยนรหัส",
    addUnaccentedVariants("đăng ký (?:tài khoản|kênh)|tạo tài khoản|đăng xuất|đổi mật khẩu"),
    "注册|退出登录|修改密码",
  ],
  delete: [
    `(?:delete|erase|discard|uninstall|remove(?! .{0,60}(?:filters?|duplicates?)))${BEFORE_OBJECT}|(?:delete|remove) .{1,80} from ${OWNED}|(?:clear|empty) (?:all )?(?:the|${OWNED}) ${matchModifiers(2)}(?:history|trash|inbox|${STORED_OBJECT})`,
    "ลบ(?!ตัวกรอง)",
    addUnaccentedVariants("x(?:óa|oá)(?! (?:bộ )?lọc)"),
    "删除(?!筛选)|删掉",
  ],
  edit: [
    `(?:create|make|build|establish|set up|start|open(?= an? new )) (?:an?|my|your|another) ${matchModifiers(3)}${STORED_OBJECT}(?! (?:of|search|page|tab))`,
    `create${BEFORE_OBJECT}${NOT_VIEW}${NOT_ANSWER}|(?:create|make|build|start|plan|add|set up|draft|write|list) an? .{1,40} (?:titled|named|called)`,
    `(?:edit|update|modify|rename|revise|amend|overwrite)${BEFORE_OBJECT}${NOT_VIEW}|rename${BEFORE_NAME}|(?:edit|update|modify) ${matchModifiers(2)}(?:${SETTING}|${STORED_OBJECT})`,
    `(?:change|adjust|set|switch|reset|replace|configure|customi[sz]e|enable|disable|turn (?:on|off)|toggle)(?:${NOT_VIEW} ${OWNED}| (?:the|an?|all) ${matchModifiers(3)}(?:(?:privacy|notification|account|profile|security|subscription) ${SETTING}|password|visibility|permissions?|notifications|2fa|two-factor)|${NOT_VIEW} .{1,80} (?:in|on|of|for) ${OWNED} ${matchModifiers(2)}(?:${STORED_OBJECT}|settings)| (?:notifications|2fa|two-factor))`,
    `save(?:$|${BEFORE_OBJECT}(?! .{0,60}(?:as|to|in|into) (?:an? )?(?:\\S+ )?(?:pdf|csv|json|file|spreadsheet|text|markdown))${NOT_ANSWER}(?! ${matchModifiers(2)}(?:results?|screenshots?|urls?|titles?|names?|prices?|text)\\b)| changes)`,
    `(?:add|save|move|copy|import) .{0,120}(?:to|in|into) (?!.{0,12}text (?:file|document))(?:${OWNED}(?! (?:answer|reply|response|summary|report|results?|search|comparison))|(?:an?|the|that|this) ${matchModifiers(3)}${STORED_OBJECT}|${STORED_OBJECT})|add an? (?:new${NOT_VIEW}|${matchModifiers(2)}(?:address|card|${STORED_OBJECT}))`,
    `(?:archive|unarchive|restore|revert|approve|reject(?! (?:all|them|it)$| .{0,20}(?:consent|tracking|banner))|merge|(?:re)?assign|(?:un)?pin|(?:un)?mute|fork|reopen)${BEFORE_OBJECT}${NOT_VIEW}(?!.{0,30}cookie)|(?:close|resolve|lock) (?:the|this|that|my|your|all) ${matchModifiers(2)}(?:issue|ticket|pull request|milestone|thread)s?|mark .{1,60} as|(?:report|flag) .{1,60} (?:as|for) (?:spam|abus\\w+|inappropriate|fake)`,
    `(?:สร้าง|แก้ไข|แก้|อั[ปพ]เด[ตท]|เปลี่ยน|ปรับปรุง|เพิ่ม)${THAI_STORED_OBJECT}(?!.{0,12}(?:ค้นหา|ตัวกรอง|ล่าสุดของ))|บันทึก(?:${THAI_STORED_OBJECT}|การเปลี่ยนแปลง|การแก้ไข|.{0,40}(?:นี้|ไว้))|ตั้ง(?:ชื่อ|การแจ้งเตือน)|ปักหมุด|อนุมัติ`,
    addUnaccentedVariants(
      `(?:tạo|(?:chỉnh )?sửa|cập nhật|(?:thay )?đổi|lưu|thêm) (?:một |lại )?${VIETNAMESE_STORED_OBJECT}|lưu (?:các )?thay đổi|(?:lưu|thêm) .{0,60}vào (?:mục|danh sách|bộ sưu tập)|ghim bài|phê duyệt`,
    ),
    `(?:创建|新建|编辑|修改|更新|更改|保存|添加).{0,12}${CHINESE_STORED_OBJECT}|保存(?:修改|更改|[这该此])|重命名`,
  ],
  submit: [
    `submit(?: (?:an?|${OWNED}|feedback)| (?:it|them) to| the ${matchModifiers(2)}(?:application|request|report|claim|feedback|survey|entry))(?! ${matchModifiers(2)}(?:search|query|filter|form|answer)\\b)`,
    "(?:file|raise|lodge) an? (?:\\S+ ){0,2}(?:complaint|claim|report|ticket|issue|dispute)|request an? (?:\\S+ ){0,2}(?:quote|demo|refund|return|call ?back|tour|appointment)|apply (?:for|to) (?:it|the|this|that|an?)(?! .{0,30}(?:filter|result|search))|sign the petition",
    "ยื่น(?:คำร้อง|คำขอ|ใบสมัคร)|ส่ง(?:ใบสมัคร|คำขอ|คำร้อง)|สมัครงาน(?:นี้|ตำแหน่ง)",
    addUnaccentedVariants("nộp (?:đơn|hồ sơ)|gửi (?:yêu cầu|đơn|phản hồi)|ứng tuyển"),
    "提交(?:申请|反馈|投诉)",
  ],
};
