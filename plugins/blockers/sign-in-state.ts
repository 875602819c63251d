import type { Control, ObservePage } from "../../src/core/index.ts";
import { foldText } from "../../src/text/index.ts";

/** A longer name is a headline about signing in, not the control for it. */
const MAX_NAME_CHARS = 40;

const SIGN_OUT_NAME =
  /^(?:(?:log|sign) ?(?:out|off)\b|ออกจากระบบ|ลงชื่อออก|dang xuat\b|退出登录|登出|ログアウト|abmelden|(?:se )?deconne[cx]|cerrar sesion|keluar$|выйти)/;
const SIGN_IN_NAME =
  /^(?:(?:hello, )?(?:log|sign) ?(?:in|on)\b|เข้าสู่ระบบ|ล็อกอิน|ลงชื่อเข้าใช้|dang nhap\b|登录|登入|ログイン|anmelden|se connecter|connexion$|iniciar sesion|masuk$|войти)|[/|] ?(?:(?:log|sign) ?in|เข้าสู่ระบบ|dang nhap)$/;
/** Most sites keep "sign out" in a closed menu. This names the button that opens it. */
const ACCOUNT_MENU_NAME =
  /^(?:(?:open )?(?:user|account|profile) (?:navigation )?menu|(?:your|my) (?:profile|account)|(?:logged|signed) in as|google account:|บัญชีของฉัน|โปรไฟล์ของ(?:คุณ|ฉัน)|(?:tai khoan|trang ca nhan|ho so) cua (?:toi|ban))/;
const SIGN_OUT_URL = /[/=](?:log|sign)[_-]?(?:out|off)(?:\.php|\.aspx?)?(?:$|[/?&#])/i;

const QUERY =
  "logout signout log sign out in login signin account profile user ออกจากระบบ ลงชื่อออก เข้าสู่ระบบ ล็อกอิน ลงชื่อเข้าใช้ บัญชี โปรไฟล์ đăng xuất nhập của 退出 登出 登录 登入 ログアウト ログイン abmelden anmelden connexion connecter sesión keluar masuk выйти войти";

/** Returns null if the controls do not show whether an account is signed in. */
export function classifySignInState(controls: Pick<Control, "name" | "href">[]): boolean | null {
  const names = controls.flatMap(({ name }) => (name.length > MAX_NAME_CHARS ? [] : foldText(name).trim()));
  const hasName = (pattern: RegExp) => names.some((name) => pattern.test(name));
  const canSignOut = hasName(SIGN_OUT_NAME) || controls.some(({ href = "" }) => SIGN_OUT_URL.test(href));
  if (canSignOut) return true;
  if (hasName(SIGN_IN_NAME)) return false;
  return hasName(ACCOUNT_MENU_NAME) ? true : null;
}

export async function detectSignInState(observePage: ObservePage): Promise<boolean | null> {
  const { controls } = await observePage({ query: QUERY, controls: 40, textChars: 0 });
  return classifySignInState(controls);
}
