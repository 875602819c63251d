/** On a phone no request can be stopped, so a control is also classified by the text of its screen. */
import type { Control, ScreenPrompt } from "../../src/core/index.ts";
import { createContainsPattern, createPrefixPattern, normalizeText, splitIdentifier } from "../../src/text/index.ts";
import { quoteText } from "../../src/util/index.ts";
import { matchLabelVerb, normalizeLabel } from "./control-predicates.ts";
import { CONSENT_NOTICE } from "./label-patterns.ts";
import { createKindMatcher, type DetectedWrite, type WriteKind } from "./write-kinds.ts";

const MAX_BUTTON_LABEL_CHARS = 40;
const MAX_BUTTON_LABEL_WORDS = 6;
const MAX_HEADING_CHARS = 60;

/** Labels that change the device or reach another person. */
const matchDeviceVerb = createKindMatcher(
  {
    message: [
      "(?:(?:start|make|join) (?:an? )?)?(?:(?:video|voice|audio|emergency) )?call(?! (?:history|logs?|settings|details|info|duration|of|cent(?:er|re)))|(?:re)?dial(?! ?pad)|recall",
      "โทร(?!ศัพท์|ทัศน์)|วิดีโอคอล|ยกเลิก(?:การส่ง|ข้อความ)",
      "gọi|(?:bắt đầu )?cuộc gọi (?:video|thoại)|thu hồi",
      "呼叫|拨[打号]|撥[打號]|(?:视频|语音|視訊|語音)通[话話]|撤回|收回",
      "anrufen|appeler|llamar|ligar|chiama|panggil|позвонить|発信|통화$",
    ],
    delete: [
      "(?:reset|wipe|format) (?:the |this |all )?(?:phone|device|tablet|data|sd card|storage|settings|network settings|app preferences)|clear (?:all |app |browsing )?(?:data|storage|chats?)|forget(?:$| (?:this )?(?:network|device))|unpair",
      "(?:รีเซ็ต|คืนค่า).{0,20}(?:โรงงาน|เริ่มต้น|โทรศัพท์|เครื่อง)|ล้าง(?:ข้อมูล|พื้นที่|เครื่อง|แช[ทต])",
      "(?:khôi phục|đặt lại).{0,20}(?:gốc|ban đầu|nhà sản xuất|điện thoại)",
      "恢[复復]出[厂廠]|清除.{0,4}(?:数据|資料)",
      "deinstallieren|désinstaller|desinstalar|disinstalla|copot|アンインストール|初期化|제거|초기화",
    ],
    edit: [
      "install|force stop|disable(?:$| app)|power off|shut ?down|re(?:start|boot)(?:$| now| phone| device)",
      "ติดตั้ง(?!แล้ว)|บังคับ(?:ให้)?หยุด|ปิดเครื่อง|รีสตาร์ท",
      "buộc dừng|tắt nguồn|khởi động lại",
      "安[装裝]$|强[行制]停止|关机|重启",
    ],
  },
  createPrefixPattern,
);

/** These commit to something, so they need evidence that the screen only reads. */
const COMMIT_LABEL = createPrefixPattern(
  "(?:(?:slide|swipe|hold|tap) to )?confirm|submit|(?:i )?(?:accept|agree)|yes|proceed",
  "(?:เลื่อนเพื่อ)?ยืนยัน|ยอมรับ|ใช่|ตอบรับ|รับคำ",
  "xác nhận|xac nhan|chấp nhận|đồng ý|có$",
  "确认|確認|提交|接受|同意|是的?$",
  "bestätigen|akzeptieren|annehmen|ja$|confirmer|valider|accepter|oui|confirmar|aceitar|s[íiì]$|sim$|conferma|accetta|konfirmasi|setuju|terima$|ya$|подтвердить|принять|да$|確定する|承認|はい|동의|수락|제출|예$",
);
/** These also dismiss notices and turn pages, so they need evidence of a write. */
const ACKNOWLEDGE_LABEL = createPrefixPattern(
  "ok(?:ay)?|sure|continue(?:$| anyway)|next$|done|finish|complete|apply$|allow|verify|reset$|go$|[✓✔]",
  "ตกลง|โอเค|ดำเนินการ(?:ต่อ)?|ต่อไป|ถัดไป|เสร็จ|อนุญาต",
  "tiếp(?: tục| theo)?$|xong|hoàn (?:tất|thành)|cho phép",
  "确定|確定|好的?$|继续$|繼續$|下一步|完成|允许",
  "weiter$|fortfahren|continuer|continuar|aceptar|continua|lanjut(?:kan)?|продолжить|ок|続行|次へ|확인|계속",
);
const CONFIRM_MARKUP = /\b(?:confirm|submit|positive|accept)\b/;

/** The nouns and verbs with which a screen names the write that it asks to confirm. */
const matchWriteSubject = createKindMatcher(
  {
    follow: [
      "friend requests?|invit(?:e|ation)s?|unfriend|unfollow",
      "คำขอเป็นเพื่อน|คำเชิญ",
      "lời mời",
      "好友(?:请求|申请)|邀请",
    ],
    order: [
      "(?:your|the|this|confirm|review) (?:order|booking|reservation|purchase|ride|subscription)|order (?:summary|total)|checkout",
      "คำสั่งซื้อ|การสั่งซื้อ|การจอง",
      "đơn hàng|đặt (?:hàng|chỗ|xe|phòng)",
      "订单|訂單",
    ],
    pay: [
      "transfer|payment|pay|withdraw(?:al)?|top[ -]?up|send money|recipient|payee|beneficiary|you will be charged",
      "โอน|ชำระ|จ่าย|ถอนเงิน|เติมเงิน|ผู้รับ|จำนวนเงิน",
      "chuyển (?:tiền|khoản)|thanh toán|giao dịch|người (?:nhận|thụ hưởng)|số tiền",
      "转账|轉帳|支付|付款|收款|提现",
      "überweis\\p{L}+|zahlung|virement|paiement|transfer[eê]ncia|pago|pagamento|bonifico|pembayaran|перевод|оплата|振込|送金|支払|송금|이체|결제",
    ],
    delete: [
      "cannot be undone|can['’]t be undone|permanently|will be (?:deleted|erased|removed|lost)|delet(?:e|ion)|erase|uninstall|factory",
      "ลบ|ถาวร|ถอนการติดตั้ง",
      "x(?:óa|oá)|vĩnh viễn|không thể hoàn tác",
      "删除|刪除|无法(?:撤销|恢复)",
      "löschen|supprimer|eliminar|excluir|eliminare|hapus|удалить|削除|삭제",
    ],
  },
  createContainsPattern,
);

const QUESTION = /[?？]|ไหม$|หรือไม่$|không$|[吗嗎]$|^(?:are you sure|do you want|you are about to)/;
/** Precedes the verb of a question. */
const QUESTION_PREFIX =
  /^.*?(?:(?:want|like|wish|about|sure) to |ต้องการ(?:ที่จะ|จะ)?|ยืนยัน(?:การ)?|muốn |xác nhận |是否(?:要|确[定认])?|确[定认]要?)|^(?:really|confirm) /;
const MONEY_AMOUNT =
  /[$€£฿₫¥₩₹₱] ?\d|\d ?(?:[$€£฿₫đ元円원₽]|บาท|thb|vnd|usd|eur|baht)(?![a-z])|\b(?:thb|vnd|usd|eur|rp|rm)\.? ?\d/;
/** A notice of a result, whose button only dismisses it. */
const RESULT_NOTICE = createContainsPattern(
  "fail(?:ed|ure)|error|success(?:ful(?:ly)?)?|unavailable|sent$|saved$|completed?$",
  "สำเร็จ|ผิดพลาด|ล้มเหลว",
  "thành công|thất bại|lỗi",
  "成功|失[败敗]|错误",
);
/** Screens that only choose what is shown. */
const READ_SUBJECT = createContainsPattern(
  "filters?|sort|search|language|country|region|currency|(?:select|choose|pick) (?:an? |the |your )?(?:\\p{L}+ )?(?:dates?|time|month|year|city|location|categor(?:y|ies)|range|size|colou?r)|date range|check-in|(?:over|least|aged?) \\d\\d|18\\+|years old|exit|quit|(?:close|leave) (?:the |this )?(?:app|page|site)|open (?:this |the |in |external )+(?:link|page|browser)|reload|mobile data|translate",
  "ตัวกรอง|กรอง|เรียง|ค้นหา|ภาษา|ประเทศ|เลือก(?:วัน|เวลา|เดือน|จังหวัด|หมวด|ช่วง|ตำแหน่ง)|อายุ|ออกจากแอป|ปิดแอป",
  "bộ lọc|lọc|sắp xếp|tìm kiếm|ngôn ngữ|quốc gia|chọn (?:ngày|giờ|tháng|tỉnh|thành phố|danh mục|khu vực)|tuổi|thoát",
  "筛选|篩選|排序|搜索|语言|語言|选择(?:日期|时间|城市|地区)|年满|退出应用",
  "sprache|langue|idioma|lingua|bahasa|язык|言語|언어|filtres?|filtros?|фильтры?|絞り込み|필터",
);

const matchScreenVerb = (text: string) => matchLabelVerb(text) ?? matchDeviceVerb(normalizeLabel(text));

function findWrite(lines: string[], matchKind: (line: string) => WriteKind | undefined): DetectedWrite | undefined {
  for (const line of lines) {
    const kind = matchKind(line);
    if (kind) return { kind, evidence: `it confirms a screen that says ${quoteText(line)}` };
  }
  return undefined;
}

function detectWriteInPrompt(label: string, prompt: ScreenPrompt, isCommit: boolean): DetectedWrite | undefined {
  const lines = prompt.lines.map(normalizeText);
  const headings = [label, ...prompt.headings.map(normalizeText)];
  const titles = headings.filter(({ length }) => length <= MAX_HEADING_CHARS);
  const matchRequest = (line: string) => matchScreenVerb(line.replace(QUESTION_PREFIX, "")) ?? matchWriteSubject(line);
  const questions = lines.filter((line) => QUESTION.test(line));
  const askedWrite = findWrite(questions, matchRequest);
  if (askedWrite) return askedWrite;
  if (!isCommit && questions.length === 0 && titles.some((title) => RESULT_NOTICE.test(title))) return undefined;

  // The label comes first, then the nearest heading: a filter sheet may cover a screen with any title.
  for (const title of titles) {
    const titleWrite = findWrite([title], matchRequest);
    if (titleWrite) return titleWrite;
    if (READ_SUBJECT.test(title) && !lines.some((line) => MONEY_AMOUNT.test(line) && matchWriteSubject(line))) break;
  }
  const isReadScreen = [...titles, ...questions].some((line) => READ_SUBJECT.test(line));
  const hasAmount = lines.some((line) => MONEY_AMOUNT.test(line));
  // A product list has prices too, so an amount counts only together with a word such as "recipient".
  const bodyWrite = hasAmount || isCommit ? findWrite(lines, matchWriteSubject) : undefined;
  if (!hasAmount && headings.concat(lines).some((line) => CONSENT_NOTICE.test(line))) return undefined;
  if (bodyWrite && !titles.slice(0, 2).some((title) => READ_SUBJECT.test(title))) return bodyWrite;
  if (!isCommit || isReadScreen) return undefined;
  return { kind: "submit", evidence: "it confirms a screen that does not only choose what is shown" };
}

/** Returns undefined for a control that is not on a native surface. */
export function detectWriteOnScreen({ name, role, traits }: Control): DetectedWrite | undefined {
  if (!traits.prompt || traits.field || /^(?:tab|radio|link)$/.test(role)) return undefined;
  // A row's name is its title, followed by its other lines.
  const [title = ""] = name.split(" · ");
  const label = normalizeLabel(title) || normalizeText(title);
  // A longer label is content, such as the search result "Install Python on Windows in five minutes".
  if (label.length > MAX_BUTTON_LABEL_CHARS || label.split(" ").length > MAX_BUTTON_LABEL_WORDS) return undefined;
  // An icon without a label is identified by its resource id.
  const markupWords = /\p{L}/u.test(label) ? "" : splitIdentifier(traits.hints);
  const deviceKind = matchDeviceVerb(
    label || markupWords.replace(/\b(?:btn|button|icon|action|iv|ib|fab)\b/g, "").trim(),
  );
  if (deviceKind) return { kind: deviceKind, evidence: label ? "by its label" : "by its icon" };
  if (role === "checkbox") return undefined;
  const isCommit = COMMIT_LABEL.test(label) || CONFIRM_MARKUP.test(markupWords);
  return isCommit || ACKNOWLEDGE_LABEL.test(label) ? detectWriteInPrompt(label, traits.prompt, isCommit) : undefined;
}
