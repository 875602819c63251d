/** Patterns for normalized control labels in English, Thai, Vietnamese and Chinese. */
import { createContainsPattern, createExactPattern, createPrefixPattern } from "../../src/text/index.ts";
import { createKindMatcher } from "./write-kinds.ts";

/** Whole labels that indicate a write on any control, including links. */
export const matchWritePhrase = createKindMatcher(
  {
    like: [
      "(?:un)?like(?: (?:this|it)(?: \\p{L}+)?| post| page| photo| video| comment)?|dislike|(?:up|down) ?vote|vote (?:up|down|now)|thumbs? (?:up|down)|(?:add|save) to (?:my |your )?(?:favou?rites|wish ?list|watch ?list|bookmarks|collection|playlist)",
      "(?:กด|เลิก)?ถูกใจ|กดไล[คก]์|เพิ่ม(?:ใน|ลงใน|ไปยัง|เป็น)รายการโปรด",
      "(?:bỏ )?thích|thêm vào (?:danh sách |mục )?yêu thích",
      "点赞|點讚|赞|讚|(?:加入|取消)收藏",
    ],
    comment: [
      "(?:post|submit|send) (?:a |your |my )?(?:comment|reply|review|answer)",
      "ส่งความคิดเห็น",
      "gửi (?:bình luận|đánh giá)",
      "(?:发表|发布|提交)(?:评论|回复|评价)",
    ],
    share: [
      "retweet|repost|reblog|share (?:now|this(?: \\p{L}+)?|(?:on|to|via) \\p{L}+)",
      "แชร์(?:เลย|ทันที)",
      "chia sẻ ngay",
      "转发",
    ],
    follow: [
      "(?:un)?follow|unsubscribe|add friend|unfriend|join group",
      "(?:เลิก)?ติดตาม|เพิ่มเพื่อน",
      "(?:bỏ )?theo dõi|kết bạn|thêm bạn bè|hủy đăng ký",
      "(?:取消|加)关注|加好友|退订",
    ],
    cart: [
      "(?:add|move)(?: .{1,60})? to (?:my |your |shopping )?(?:cart|bag|basket|trolley)|remove from (?:cart|bag|basket)",
      "(?:เพิ่ม|หยิบ|ใส่).{0,12}(?:ตะกร้า|รถเข็น)(?:สินค้า)?",
      "(?:thêm|cho) vào giỏ(?: hàng)?|chọn mua",
      "(?:加入|添加到|放入)购物[车袋]|加入購物車",
    ],
    order: [
      "(?:buy|order|book|reserve|purchase|bid|pre-?order)(?: it)? now|buy|(?:place|confirm|submit|complete|cancel) (?:my |your |the |a )?(?:order|bid|purchase|booking|reservation)",
      "ซื้อ(?:เลย|ทันที|ตอนนี้)|สั่งซื้อ(?:เลย|ทันที|สินค้า)?|จอง(?:เลย|ทันที)|ยืนยัน(?:คำสั่งซื้อ|การสั่งซื้อ|การจอง)",
      "mua ngay|đặt (?:hàng|mua|ngay)(?: ngay)?",
      "立即(?:购买|購買|下单|预订|抢购)|提交订单",
    ],
    pay: [
      "(?:pay|donate) now|confirm payment",
      "(?:ชำระเงิน|จ่าย)(?:เลย|ทันที)",
      "thanh toán ngay",
      "(?:立即|确认)(?:支付|付款)",
    ],
    account: [
      "(?:log|sign) ?(?:out|off)|(?:delete|deactivate|close) (?:my |your )account",
      "ออกจากระบบ",
      "đăng xuất",
      "退出登录|登出|注销",
    ],
    edit: ["mark (?:all )?(?:as )?(?:un)?read"],
  },
  createExactPattern,
);

/** Verbs that indicate a write at the start of a button's label. */
export const matchWriteVerb = createKindMatcher(
  {
    like: [
      "(?:un)?like|dislike|love|react|(?:up|down)?vote|rate|(?:un)?star|(?:un)?favou?rite|(?:un)?bookmark|clap|applaud|endorse|recommend|give (?:award|kudos)|(?:mark as |not )?helpful$",
      "(?:กด|เลิก|ไม่)?ถูกใจ|(?:กด)?ไล[คก]์|ชอบ|รักเลย|โหวต|ให้คะแนน",
      "(?:bỏ |không |yêu )?thích|thả tim|bình chọn",
      "点赞|點讚|赞|讚|喜欢|喜歡|收藏|投票|投币|踩",
    ],
    comment: [
      "comment|reply|answer|(?:add|write|leave) (?:a |an |your )?(?:public )?(?:comment|reply|review|answer)",
      "แสดงความคิดเห็น|คอมเมน[ตท]์|ตอบกลับ|ตอบ$|เขียน(?:รีวิว|ความคิดเห็น)",
      "bình luận$|trả lời|phản hồi$|viết (?:bình luận|đánh giá)",
      "评论$|評論$|回复|回覆|留言$|写评",
    ],
    post: [
      "post|publish|tweet|go live|schedule post|create (?:a |new )?(?:post|story|thread|topic)",
      "โพสต์(?!ทั้ง|ล่าสุด|ยอด|ที่|ของ)|เผยแพร่|ทวีต|สร้างโพสต์|ตั้งกระทู้",
      "đăng(?! nhập| ký| kí| xuất)|xuất bản|tạo bài",
      "发布(?!时间|日期)|發[佈布]|发表|发帖",
    ],
    share: [
      "share|retweet|repost|reblog|forward (?:to|message|e?mail)|(?:un)?pin|invite",
      "แชร์|แบ่งปัน|รีโพสต์|รีทวีต|ส่งต่อ|เชิญ",
      "chia sẻ|chuyển tiếp|mời",
      "分享|转发|轉發|邀请",
    ],
    follow: [
      "(?:un)?follow(?:ing$)?|(?:un)?subscribed?|join|leave (?:group|community|channel)|(?:add|remove|confirm) friend|unfriend|connect(?:$| with)|(?:accept|decline|confirm|approve|reject) (?:friend|request|invit\\p{L}+)|rsvp|(?:un)?block|(?:un)?watch$|notify me|poke",
      "(?:เลิก|กด)?ติดตาม(?!พัสดุ|สถานะ|คำสั่ง)|เพิ่ม(?:เป็น)?เพื่อน|เข้าร่วม|ออกจากกลุ่ม|บล็อก(?:$|ผู้)|รับข่าวสาร",
      "(?:bỏ )?theo dõi(?! đơn)|kết bạn|thêm bạn|tham gia|rời nhóm|chặn",
      "(?:取消|加)?(?:关注|關注|订阅|訂閱)|(?:加|添加)好友|加入(?!购物|購物|收藏)|拉黑|屏蔽",
    ],
    message: [
      "(?:re|un)?send|message|(?:start |live )?chat|contact (?:seller|host|owner)",
      "ส่ง(?!ฟรี|จาก|ด่วน|ออก|เร็ว|ไว)|แช[ทต]|ทักแชท",
      "gửi|nhắn tin|trò chuyện",
      "发送|發送|傳送|私信|发消息|聊天",
    ],
    upload: [
      "upload|attach|(?:choose|add|select) (?:a )?(?:files?|photos?|attachments?)",
      "อั[ปพ]โหลด|แนบ|เลือกไฟล์",
      "tải(?: \\p{L}+){0,2} lên|đính kèm|chọn tệp",
      "上传|上傳",
    ],
    cart: [
      "(?:add|move)(?: .{1,60})? to (?:my |your |shopping )?(?:cart|bag|basket|trolley|order)|quick add|update (?:cart|bag|basket)",
      "(?:เพิ่ม|หยิบ|ใส่).{0,12}(?:ตะกร้า|รถเข็น)",
      "(?:thêm|cho) vào giỏ|chọn mua",
      "(?:加入|添加到|放入)(?:购物|購物)|加购",
    ],
    order: [
      "buy|purchase(?! history)|(?:pre-?|re)?order(?! by| history| details| status| summary| number| date| id)|check ?out|(?:proceed|continue) to (?:checkout|pay\\p{L}*)|book(?! details| reviews)|reserve|bid|rent|enrol+|apply (?:now|for)|easy apply|redeem|claim|upgrade|renew|start (?:my |your |a )?(?:free )?trial|(?:place|confirm|submit|complete|cancel) (?:my |your |the |a )?(?:order|bid|purchase|booking|reservation|subscription|application)",
      "ซื้อ|สั่ง|จอง|ยืนยัน(?:คำสั่ง|การสั่ง|การจอง)|ยกเลิก(?:คำสั่ง|การจอง)|เก็บโค้ด|ประมูล",
      "mua|đặt (?!lại)|ứng tuyển|(?:xác nhận|hủy) (?:đơn|đặt)",
      "(?:立即|马上|去)?(?:购买|購買|下单|下單|预订|预约|預訂|订购|抢购|结算|結帳|报名|领取)|(?:提交|确认|取消)订单",
    ],
    pay: [
      "pay|donate|transfer|withdraw|deposit|top up|tip|(?:confirm|make|submit|complete) (?:a )?payment",
      "ชำระ|จ่าย|โอน|บริจาค|เติมเงิน|ถอนเงิน",
      "thanh toán|chuyển (?:tiền|khoản)|quyên góp|ủng hộ|nạp tiền|rút tiền",
      "(?:立即|确认|去)?(?:支付|付款)|转账|充值|打赏|捐|提现",
    ],
    account: [
      "sign ?up|register|create (?:an? |my |your |new )?account|(?:log|sign) ?(?:out|off)|deactivate|(?:change|reset|set|update) (?:new )?password|authori[sz]e|revoke",
      "สมัคร|ลงทะเบียน|สร้างบัญชี|ออกจากระบบ|เปลี่ยนรหัส",
      "đăng k[ýí]|tạo tài khoản|đăng xuất|đổi mật khẩu",
      "(?:立即)?(?:注册|註冊)|退出登录|登出|注销|修改密码",
    ],
    delete: [
      "delete|remove|erase|uninstall|(?:factory|hard) (?:data )?reset|destroy|discard|trash|move to (?:trash|bin|spam)|empty (?:trash|cart)|clear (?:all )?history",
      "ลบ|ถอนการติดตั้ง",
      "x(?:óa|oá)|gỡ",
      "删除|刪除|移除|卸载|解除安裝",
    ],
    edit: [
      "(?:un)?save|update(?! results| search| filters?| view| map)|create|rename|restore|revert|archive$|report(?:$| (?:this|post|user|abuse|spam|comment))|flag|approve|merge|mark (?:all )?(?:as )?(?:un)?(?:read|spam|done|complete)|add to|submit (?!search|query)\\p{L}+",
      "บันทึก|อั[ปพ]เดต|สร้าง|รายงาน(?:$|โพสต์)|อนุมัติ",
      "lưu(?! ý| trữ)|cập nhật|tạo|báo cáo(?:$| bài)|phê duyệt",
      "保存|儲存|更新$|创建|新建|举报|批准",
    ],
  },
  createPrefixPattern,
);

/** Markup words and symbols of controls that show only an icon or a count. */
export const matchWriteIcon = createKindMatcher(
  {
    like: [
      "(?:un|dis)?like[ds]?|heart|love|thumbs? ?(?:up|down)|(?:up|down) ?vote|vote|fav|favou?rite|wish ?list|bookmark|react(?:ion)? (?:btn|button)|rating star|[♥♡❤🤍💖👍👎⭐★☆]",
    ],
    share: ["share|retweet|repost"],
    follow: ["(?:un)?follow|subscribe|(?:user|person) (?:plus|add)"],
    message: ["send|paper ?plane|[➤✈]"],
    upload: ["upload|attach|paperclip|📎"],
    cart: ["add (?:to )?(?:shopping )?(?:cart|bag|basket)|cart (?:add|plus)|atc|buy|🛒"],
    delete: ["delete|trash|🗑"],
    edit: ["save|💾"],
  },
  createContainsPattern,
);

export const SEARCH_LABEL = createContainsPattern(
  "search\\p{L}*|find|query|look ?up|keywords?|q|kw|magnif\\p{L}+|🔍|🔎",
  "ค้น",
  "tìm|tra cứu|từ khóa",
  "搜|查找|查询",
);

export const FILTER_LABEL = createContainsPattern(
  "filter\\p{L}*|facets?|refine\\p{L}*|sort\\p{L}*|order ?by|per page|page size|categor\\p{L}+|language|currency|price|brands?",
  "กรอง|เรียง|หมวดหมู่|ภาษา|ราคา",
  "lọc|sắp xếp|danh mục|ngôn ngữ|giá",
  "筛选|篩選|过滤|排序|分类|语言|价格",
);

export const PAGINATION_MARKUP = createContainsPattern("pagina\\p{L}+|pager|paging|load more");

/** Markup of a filter or search. "Price" and "brand" indicate a filter only in a label, so they are excluded. */
export const FILTER_MARKUP =
  /(?:^| )(?:filter\w*|facets?|refine\w*|sort\w*|search(?! (?:results?|items?|hits?|card|list|page))\w*)(?: |$)/;

/** Label prefixes that indicate a read. */
export const READ_LABEL = createPrefixPattern(
  "show(?! interest| support| love)|view|see|read|load|more|less|expand|collapse|details|preview|(?:open|close|dismiss)(?: (?:the |this )?(?:\\p{L}+ )?(?:menu|dialog|modal|window|pop-?up|banner|panel|filters?|search|preview|gallery|image|navigation|notice))?$|hide (?:details|comments|replies|filters)|search|find|filter|sort|order by|refresh|reload|next|prev(?:ious)?|older|newer|newest|oldest|latest|recent|most \\p{L}+|top (?:rated|sales|comments|posts)|best ?(?:match|sell\\p{L}+)|popular\\p{L}*|relevan\\p{L}+|trending|(?:high|low)est|ascending|descending|(?:grid|list|map) view|zoom|continue reading|first page|last page|page \\d+|go to|back|menu|toggle (?:navigation|menu|sidebar)|play|pause|translate|compare|(?:apply|clear|reset|remove|update)(?: all)? (?:\\S+ )?(?:filters?|search|results)|[\\d.,]+[km]? (?:more )?(?:comments?|repl(?:y|ies)|reviews?|answers?|results?|shares|photos|followers|members)|(?:all )?(?:comments|replies|reviews)|all reactions|quick (?:view|look)|[«»‹›<>→←×✕]",
  "ดู|แสดง(?!ความคิดเห็น$|ความสนใจ)|อ่าน|โหลด|เพิ่มเติม|ขยาย|ย่อ|รายละเอียด|ปิด(?:หน้าต่าง|เมนู)?$|ค้น|กรอง|ตัวกรอง|เรียง|ถัดไป|ก่อนหน้า|หน้า|ล่าสุด|ยอดนิยม|(?:สินค้า)?ขายดี|เกี่ยวข้อง|ใหม่(?:ล่า)?สุด|ทั้งหมด|ย้อนกลับ|เมนู|(?:ล้าง|ลบ|ใช้)ตัวกรอง|ความคิดเห็น",
  "xem|hiển thị|hiện|đọc|tải thêm|mở rộng|thu gọn|chi tiết|đóng(?: cửa sổ| menu)?$|tìm|lọc|bộ lọc|sắp xếp|tiếp(?: theo)?$|sau|trước|trang|mới nhất|cũ nhất|bán chạy|phổ biến|liên quan|phù hợp nhất|tất cả$|quay lại|(?:xóa|xoá|áp dụng) (?:bộ )?lọc|\\d+ bình luận",
  "查看|显示|顯示|阅读|加载|更多|展开|展開|收起|详情|关闭(?:窗口|弹窗)?$|搜|筛选|排序|按.{1,6}排|[上下]一[页頁]|最新|最热|热门|销量|综合|全部$|返回|菜单|(?:清除|删除|重置)筛选|全部评论",
);

export const CONSENT_NOTICE = createContainsPattern(
  "cookies?|consent|gdpr|onetrust|cmp|cc main|cc window|cm btn",
  "คุกกี้",
  "cookie",
);
export const CONSENT_RESPONSE_LABEL = createPrefixPattern(
  "accept|allow|agree|i (?:agree|accept|understand)|got it|ok(?:ay)?|reject|decline|deny|refuse|only|(?:use )?(?:strictly )?(?:necessary|essential)|manage|customi[sz]e|(?:save|confirm) (?:my |current )?(?:preferences|choices|selection|settings)|save (?:and|&) (?:close|exit)",
  "ยอมรับ|อนุญาต|ตกลง|ปฏิเสธ|รับทราบ|บันทึกการตั้งค่า",
  "chấp nhận|đồng ý|cho phép|từ chối|đã hiểu|lưu (?:cài đặt|tùy chọn)",
  "(?:全部|我)?(?:接受|同意|允许|拒绝)|知道了|保存(?:设置|偏好)",
);

/** Labels and markup words of fields that compose a comment, post or message. */
export const matchComposerField = createKindMatcher(
  {
    comment: [
      "comments?|reply|your (?:review|answer|thoughts)|write a review",
      "ความคิดเห็น|คอมเมน[ตท]์|ตอบกลับ|รีวิว",
      "bình luận|trả lời|nhận xét",
      "评论|評論|回复|留言",
    ],
    post: [
      "what(?:['’]s| is) (?:on your mind|happening|new)|compose\\p{L}*|tweet|(?:write|say|share) something|(?:create|write|start|new) (?:a )?(?:public )?post|post (?:text|body|content)|status update|caption",
      "คิดอะไรอยู่|เขียนอะไร|โพสต์",
      "đang nghĩ gì|viết gì|bài viết",
      "说点什么|新鲜事|在想什么|发帖",
    ],
    message: [
      "messages?|msg|chat\\p{L}*|dm|^aa|ask anything|type here to talk",
      "ข้อความ|แช[ทต]",
      "tin nhắn|nhắn|trò chuyện",
      "消息|訊息|私信|聊天",
    ],
  },
  createContainsPattern,
);
