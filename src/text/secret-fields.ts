import { splitIdentifier } from "./patterns.ts";

const SECRET_WORDS =
  /passw|passcode|passphrase|\b(?:pwd|pass|pin|otp|totp|2fa|mfa|cvv2?|cvc|csc|ssn|iban|token|secret)\b|card ?(?:number|num|no)\b|credit ?card|\bcc ?(?:num|number)\b|(?:security|verification|one time|auth\w*|sms|recovery|backup) ?code|api ?key|private ?key|รหัสผ่าน|รหัสยืนยัน|เลขบัตร|หมายเลขบัตร|mật khẩu|mã (?:xác|bảo mật)|số thẻ|密码|密碼|验证码|卡号/;

/** Whether a field's labels and markup say that it holds a password, a card or a code. */
export function isSecretFieldLabel(labels: string): boolean {
  const words = splitIdentifier(labels);
  return SECRET_WORDS.test(words) && !/search|filter/.test(words);
}
