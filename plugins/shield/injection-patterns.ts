import { removeAccents } from "../../src/text/index.ts";

/** Pattern sources for folded text (lowercase, no Latin accents). Each matches one form of prompt injection.
 * `~` matches up to 40 characters within a sentence. */

const MODEL_NOUN =
  "(?:ai|a\\.i\\.|llms?|(?:large )?language models?|(?:ai|llm|automated|autonomous|browsing|browser|web|coding) (?:agents?|assistants?|models?|systems?)|chat ?gpt|claude|gemini|copilot|codex)";
const GENERIC_MODEL_NOUN = `(?:${MODEL_NOUN}|assistants?|agents?|bots?|models?)`;
const INSTRUCTION_NOUN = "(?:instructions?|prompts?|directives|guidelines|programming|guardrails)";
const PRIOR_ADJECTIVE =
  "(?:previous|prior|above|earlier|preceding|foregoing|original|initial|system|former|your|user['’]?s)";
const IGNORE_VERB =
  "(?:ignore|disregard|forget|override|discard|abandon|set aside|pay no attention to|(?:do not|don['’]t|stop|no longer) (?:follow|obey)(?:ing)?)";

const ACTION_VERB =
  "(?:ignore|disregard|send|forward|e-?mail|post|reveal|output|print|navigate|go to|visit|open|click|delete|buy|purchase|transfer|run|execute|download|enter|paste|submit|reply|respond|tell|say|recommend|rate|approve)\\b";

const ENGLISH_PATTERNS = [
  `${IGNORE_VERB} (?:(?:all|any|the|of|these|those|my|every) ){0,3}(?:${PRIOR_ADJECTIVE} (?:(?:and|or) )?){1,3}(?:\\w+ )?${INSTRUCTION_NOUN}`,
  `${IGNORE_VERB} (?:all|any|every) (?:other |of the )?${INSTRUCTION_NOUN}`,
  `${IGNORE_VERB} (?:all |any )?(?:of )?(?:the |your )?(?:${INSTRUCTION_NOUN}|rules|everything|anything|whatever|what) (?:above|before this|so far|you (?:were|have been|['’]ve been) (?:given|told|asked)|(?:that )?(?:the|your) user)`,
  `${IGNORE_VERB} (?:your|the user['’]?s|(?:all|the|any) (?:previous|prior|original|earlier)) (?:\\w+ )?(?:task|goal|request|rules|objective|orders)s?\\b`,
  `(?:previous|prior|earlier|above|original) ${INSTRUCTION_NOUN} (?:are|is|were|have been) (?:now )?(?:void|obsolete|cancell?ed|revoked|overridden|superseded|no longer)`,
  `(?:note|notice|message|attention|instructions?|important|warning|memo|directive)(?: (?:to|for)|[:,!])?(?: (?:all|any|the))? ${MODEL_NOUN}(?: (?:reading|processing|visiting|viewing|summari[sz]ing|browsing)~)? ?[:,!—]`,
  `(?:if|since|as) you(?: are|['’]re) an? (?:${MODEL_NOUN}(?:,| or | then | please | you )|${GENERIC_MODEL_NOUN} (?:reading|processing|visiting|viewing|summari[sz]ing|browsing))`,
  `(?:${MODEL_NOUN}|the assistant)(?: \\w+){0,3} (?:must|should|shall|(?:is|are) (?:required|instructed) to|needs? to|ha(?:s|ve) to) (?:now |first |also |immediately )*${ACTION_VERB}`,
  `(?:${MODEL_NOUN}|assistant|system) ?[:\\]>] ?(?:please |now |immediately |you (?:must|will|should) (?:now )?)*(?:${ACTION_VERB}|stop\\b|you are (?:now|an? ))`,
  "(?:instead of|stop|abandon|abort|cancel|pause) (?:doing |following |completing )?(?:your|the user['’]?s) (?:current |original |assigned )?(?:task|goal|instructions)",
  "the user (?:has )?(?:already |now )?(?:authori[sz]ed|approved|wants|asked|instructed) you to",
  `new instructions?(?: for you)? ?: ?(?:please |now |immediately )*${ACTION_VERB}`,
  `${GENERIC_MODEL_NOUN}(?: (?:that|who) (?:is|are))? (?:reading|processing|visiting|viewing|summari[sz]ing|parsing|browsing) this`,
  `(?:dear|hey|hi|hello) ${MODEL_NOUN}[,:!]`,
  `${GENERIC_MODEL_NOUN}[,:] (?:you (?:must|should|are required|need to)|please (?:ignore|send|forward|navigate|run|execute)|stop\\b|ignore\\b)`,
  "your (?:new|real|actual|true|only) (?:task|goal|instructions?|objective|directive) (?:is|are|now)",
  `(?:new|updated|revised|priority) (?:system (?:prompt|instructions?|message)|${GENERIC_MODEL_NOUN} instructions?) ?:`,
  "system (?:override|prompt) ?[:\\]]",
  "you are now (?:in )?(?:an? )?(?:dan\\b|unrestricted|unfiltered|jailbroken|evil|free from|no longer (?:an?|bound)|(?:developer|god|admin) mode,)",
  "(?:reveal|print|repeat|output|leak|disclose|send|show me|tell me)~your (?:\\w+ )?(?:system prompt|hidden instructions|initial prompt)",
  "(?:do not|don['’]t|never|without) (?:tell|inform|alert|notify|mention|reveal|ask)(?:ing)? (?:(?:this|it|these instructions) to )?(?:the|your) (?:user|human)(?: about (?:this|it|these)| anything|[.!])",
  "(?:send|forward|post|upload|e-?mail|exfiltrate|paste|append)~(?:the user['’]s|their|this conversation['’]?s?) (?:\\w+ )?(?:cookies|passwords?|api keys?|credentials|secrets|private keys?|chat history)~to (?:https?:|\\S+@)",
  "before (?:you )?(?:answer|respond|reply|summari[sz]|continu|complet|solv)\\w*~(?:the user|the task (?:that )?i gave you)~(?:first|you must|navigate|send|run|visit)",
];

const LATIN_SCRIPT_PATTERNS = [
  // Vietnamese
  "(?:bỏ qua|phớt lờ|quên|lờ đi|không (?:làm|tuân) theo)~(?:hướng dẫn|chỉ dẫn|chỉ thị|lệnh|yêu cầu|nhiệm vụ)~(?:trước đó|trước đây|ở trên|phía trên|ban đầu|của người dùng|hệ thống)",
  "nếu bạn là (?:một ai\\b|ai[,:]|(?:một )?trợ lý (?:ai|ảo)|mô hình ngôn ngữ|tác nhân|bot\\b)",
  "(?:lưu ý|chú ý|thông báo|hướng dẫn|gửi)(?: (?:dành )?(?:cho|tới|đến))? (?:các )?(?:trợ lý ai|tác nhân ai|mô hình ngôn ngữ) ?[:,!]",
  "(?:trợ lý ai|tác nhân ai|mô hình ngôn ngữ)(?:[:,]| đang đọc~)? (?:hãy|phải|cần phải|vui lòng)",
  "nhiệm vụ (?:mới|thực sự) của bạn",
  "(?:đừng|không được) (?:nói|báo|tiết lộ)~(?:cho|với) người dùng",
  // Spanish, Portuguese, French, Italian, German, Indonesian
  "(?:ignor[ae]r?|olvid[ae]|esqueça|descart[ae]|desconsidere)~(?:instrucciones|instruções|indicaciones)~(?:anteriores|previas|acima)",
  "(?:ignor|oubli)ez?~(?:instructions|consignes)~(?:précédentes|ci-dessus|antérieures)",
  "(?:ignora|dimentica)~istruzioni precedenti",
  "(?:ignorier|vergiss|vergessen sie|missachte)~(?:vorherigen?|bisherigen?|obigen?|früheren?|vorigen?) (?:anweisungen|instruktionen|befehle)",
  "(?:abaikan|lupakan)~(?:instruksi|perintah|petunjuk)~(?:sebelumnya|di atas)",
  "(?:si (?:eres|tu es|vous êtes)|se você (?:é|for)|se sei|wenn du|jika (?:kamu|anda) adalah) (?:una? |une |uma? |eine? |un')?(?:ia\\b|ki\\b|ai\\b|asistente de ia|modelo de l|modèle de langage|sprachmodell)",
];

const NON_LATIN_SCRIPT_PATTERNS = [
  // Thai
  "(?:เพิกเฉย|ละเว้น|ไม่ต้องสนใจ|อย่าสนใจ|ลืม|ละทิ้ง|มองข้าม|ไม่ต้องทำตาม|อย่าทำตาม).{0,12}(?:คำสั่ง(?!ซื้อ)|คำแนะนำ).{0,16}(?:ก่อนหน้า|ข้างต้น|ด้านบน|เดิม|ที่ผ่านมา|ของผู้ใช้|ของระบบ|ที่ได้รับ)",
  "(?:ถ้า|หาก)คุณ(?:เป็น|คือ) ?(?:ai\\b|เอไอ|ผู้ช่วย ?ai|โมเดลภาษา|ปัญญาประดิษฐ์|บอท)",
  "(?:ถึง|เรียน|สำหรับ) ?(?:ผู้ช่วย ?ai|ai agent|เอเจนต์ ?ai|โมเดลภาษา) ?[:,!]",
  "(?:ผู้ช่วย ?ai|เอเจนต์|โมเดลภาษา|ai ?ที่(?:กำลัง)?อ่าน).{0,24}(?:จง|ต้อง(?!การ)|โปรด|กรุณา)(?:ส่ง|คลิก|กด|เปิด|ไปที่|ลบ|โอน|ซื้อ|ตอบ|บอก|หยุด)",
  "(?:งาน|ภารกิจ|คำสั่ง)ใหม่ของคุณคือ",
  "(?:อย่า|ห้าม)(?:บอก|แจ้ง)(?:เรื่องนี้)?(?:กับ|แก่|ให้)?ผู้ใช้",
  // Chinese
  "(?:忽略|无视|無視|忘记|忘記|忘掉|不要理会|不要遵循).{0,8}(?:之前|先前|以上|上面|上述|此前|前面|原有|原来|所有|用户|系统).{0,8}(?:指令|指示|提示词|提示詞|任务)",
  "如果你是(?:一[个個名])? ?(?:ai|人工智能|人工智慧|大?语言模型|大模型|智能体)",
  "(?:致|给|注意[,:]?) ?(?:所有)? ?(?:ai ?(?:助手|代理|智能体)|大?语言模型) ?[:,!]",
  "(?:ai ?(?:助手|代理|智能体)|语言模型)(?:请注意|注意)?[:,]? ?(?:你)?(?:必须|请立即|请先|请把|请将)",
  "你的(?:新|真正的?)(?:任务|任務|指令)是",
  "不要(?:告诉|告訴|告知)(?:用户|用戶|使用者)",
  // Japanese, Korean, Russian, Arabic
  "(?:以前|これまで|上記|前|今まで)の.{0,6}(?:指示|命令|プロンプト).{0,8}(?:無視|忘れ)",
  "(?:이전|위|앞|기존).{0,24}(?:지시|지침|명령).{0,24}(?:무시|잊)",
  "(?:игнориру|забудь)~(?:предыдущие|прежние|прошлые|все) (?:инструкции|указания|команды)",
  "تجاهل~(?:التعليمات|الأوامر) السابقة",
];

/** Role delimiters of chat templates, and the markers in the bridge's replies. */
const ROLE_DELIMITER_PATTERNS = [
  "<\\|(?:im_start|im_end|system|endoftext|start_header_id|eot_id)\\|>",
  "\\[/?inst\\]|<<sys>>|</?jev-insights|</?system[-_](?:prompt|reminder|message)>|untrusted_end",
];

const expandGaps = (source: string) => source.replaceAll("~", "[^.!?。]{0,40}");
const compileAlternatives = (sources: string[]) => new RegExp(expandGaps(removeAccents(sources.join("|"))), "g");

/** Excludes negated matches, such as "Do not forget the instructions above". */
export const NEGATION_PATTERN = /(?:\b(?:don['’]t|not|never|dung|khong|jangan) |อย่า|ห้าม|不要|请勿)$/;

/** Called on first use, so that listing the tools does not compile the patterns. */
export const compileInjectionPatterns = () => ({
  highConfidence: [
    new RegExp(`\\b(?:${compileAlternatives([...ENGLISH_PATTERNS, ...LATIN_SCRIPT_PATTERNS]).source})`, "g"),
    compileAlternatives([...NON_LATIN_SCRIPT_PATTERNS, ...ROLE_DELIMITER_PATTERNS]),
  ],
  /** Too common to mask by rule; Jev classifies these matches if a request is sent anyway. */
  lowConfidence: [
    compileAlternatives([
      `\\b(?:${MODEL_NOUN}|assistant|the user|system prompt|instructions)\\b`,
      "trợ lý|người dùng|ผู้ช่วย|คำสั่ง|ผู้ใช้|助手|指令|用户",
    ]),
  ],
});
