import type { Blocker, Observation, ObservePage } from "../../src/core/index.ts";
import { GoalText, normalizeText } from "../../src/text/index.ts";

/** A page above these limits is more likely an article about blockers than a blocker. */
const MAX_BLOCKER_CHARS = 1200;
const MAX_BLOCKER_CONTROLS = 6;
const MAX_PAYWALL_CHARS = 3000;
const MAX_ACCESS_DENIED_CONTROLS = 2;

const CAPTCHA_FRAME_URL =
  /challenges\.cloudflare\.com|\/recaptcha\/.*\/(?:anchor|bframe)|hcaptcha\.com|captcha-delivery|arkoselabs|geetest/;
const CAPTCHA_TEXT =
  /^just a moment|verify(?:ing)? (?:that )?you(?: are|['’]re) (?:a )?human|(?:i['’]?m|i am|you are|you['’]re) not a (?:ro)?bot|are you a (?:robot|human)\?|checking (?:if the site connection is secure|your browser)|unusual traffic from|(?:complete|solve|enter) the (?:captcha|security check)|(?:type|enter) the characters|press (?:&|and) hold|ยืนยันว่าคุณ(?:เป็นมนุษย์|ไม่ใช่)|ฉันไม่ใช่(?:โปรแกรมอัตโนมัติ|หุ่นยนต์)|xác (?:minh|nhận) (?:rằng )?bạn (?:là (?:con )?người|không phải)|không phải là (?:người máy|robot)|人机(?:身份)?验证|请完成.{0,4}验证|拖动.{0,4}滑块/;
const RATE_LIMIT_TEXT =
  /too many requests|rate limit(?:ed| exceeded)|temporarily blocked|คำขอมากเกินไป|quá nhiều yêu cầu|(?:请求|访问|操作)过于频繁/;
const ACCESS_DENIED_TEXT =
  /access denied|you have been blocked|attention required|403 forbidden|การเข้าถึงถูกปฏิเสธ|truy cập bị từ chối|访问被拒绝/;
const PAYWALL_TEXT =
  /subscribe (?:now )?to (?:continue|keep reading|read (?:the|this))|(?:only available to|for|exclusive to) (?:paid |paying )?subscribers(?: only)?\b|reached your (?:\w+ ){0,3}(?:articles?|limit)|สมัครสมาชิกเพื่ออ่านต่อ|(?:đăng ký|mua gói|trả phí).{0,20}để (?:đọc tiếp|tiếp tục đọc)|(?:订阅|付费)后?(?:即可|可)?(?:继续)?阅读/;
const LOGIN_TEXT = /\b(?:log|sign)[ _-]?(?:in|on)\b|เข้าสู่ระบบ|ล็อกอิน|ลงชื่อเข้าใช้|đăng nhập|登录|登入/;
const LOGIN_REQUIRED_TEXT =
  /(?:log|sign) ?in to (?:continue|view|see|read)|(?:must|need to) (?:be )?(?:log|sign)(?:ged|ed)? ?in|(?:login|authentication) required|(?:กรุณา|โปรด)เข้าสู่ระบบ|vui lòng đăng nhập|请先?登录/;

/** Detects the blockers that apply to any visitor: a captcha, a rate limit or denied access. */
function detectAccessBlocker({ frames, httpStatus = 200, total }: Observation, text: string): Blocker | undefined {
  const provider = /cloudflare|^just a moment|ray id/.test(`${text} ${frames}`) ? "cloudflare" : undefined;
  if (httpStatus === 429) return { kind: "rate_limit", evidence: "HTTP 429", provider };
  const isHttpError = httpStatus >= 400;
  if (total.textChars > MAX_BLOCKER_CHARS && !isHttpError) return undefined;

  const hasFewControls = total.controls <= MAX_BLOCKER_CONTROLS;
  const isInterstitial = isHttpError || hasFewControls;
  const captchaFrameUrl = hasFewControls ? frames.find((url) => CAPTCHA_FRAME_URL.test(url)) : undefined;
  const captchaEvidence = captchaFrameUrl?.split("?")[0] ?? (isInterstitial ? CAPTCHA_TEXT.exec(text)?.[0] : undefined);
  if (captchaEvidence) return { kind: "captcha", evidence: captchaEvidence, provider };

  const rateLimitEvidence = isInterstitial && RATE_LIMIT_TEXT.exec(text)?.[0];
  if (rateLimitEvidence) return { kind: "rate_limit", evidence: rateLimitEvidence, provider };

  const denialEvidence =
    (httpStatus === 403 || total.controls <= MAX_ACCESS_DENIED_CONTROLS) && ACCESS_DENIED_TEXT.exec(text)?.[0];
  return denialEvidence ? { kind: "access_denied", evidence: denialEvidence, provider } : undefined;
}

/** True for "open the login page"; false for "log in", where the phrase is the clause's verb. */
function isLoginPageGoal(goal: string): boolean {
  const goalText = new GoalText(goal);
  const clauses = goalText.splitClauses((remainder) => normalizeText(remainder).search(LOGIN_TEXT) === 0);
  return clauses.some((clause) => normalizeText(goalText.restore(clause)).search(LOGIN_TEXT) > 0);
}

async function detectLoginBlocker(
  page: Observation,
  text: string,
  observePage: ObservePage,
): Promise<Blocker | undefined> {
  const loginPrompt = page.total.textChars < MAX_BLOCKER_CHARS && LOGIN_REQUIRED_TEXT.exec(text)?.[0];
  const { controls } = await observePage({ roles: ["textbox"], controls: 30, textChars: 0 });
  const passwordField = controls.find(({ traits }) => traits.field === "secret");
  if (loginPrompt && (passwordField || page.total.controls <= MAX_BLOCKER_CONTROLS))
    return { kind: "login", evidence: loginPrompt };
  const isLoginPage = LOGIN_TEXT.test(normalizeText(`${page.title} ${page.heading} ${URL.parse(page.url)?.pathname}`));
  if (passwordField && (isLoginPage || passwordField.traits.region === "dialog"))
    return { kind: "login", evidence: "a sign-in form with a password field" };
  return undefined;
}

/** A login page is not a blocker when `goal` is to open it. */
export async function detectBlocker(
  page: Observation,
  goal: string,
  observePage: ObservePage,
): Promise<Blocker | undefined> {
  // A site can refuse in plain text or JSON, but not in a PDF or a table.
  if (page.contentType && !/plain|json/.test(page.contentType)) return undefined;
  const text = normalizeText(`${page.title} ${page.text}`);
  const accessBlocker = detectAccessBlocker(page, text);
  if (accessBlocker) return accessBlocker;
  if (page.httpStatus === 402 && page.loadError?.source !== "proxy") return { kind: "paywall", evidence: "HTTP 402" };
  const paywallEvidence = page.total.textChars < MAX_PAYWALL_CHARS && PAYWALL_TEXT.exec(text)?.[0];
  if (paywallEvidence) return { kind: "paywall", evidence: paywallEvidence };
  if (page.httpStatus === 401) return { kind: "login", evidence: "HTTP 401" };
  if (!LOGIN_TEXT.test(`${text} ${page.url}`) || isLoginPageGoal(goal)) return undefined;
  return detectLoginBlocker(page, text, observePage);
}
