import { expect, test } from "bun:test";
import { isSecretCookie, MASK, Secrets } from "../../src/runtime/index.ts";

/** Built at run time, so that secret scanners do not flag this file. */
const createRandomText = (length) => "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8".repeat(9).slice(0, length);
const HEX = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b";
const SEED = "HXDMVJECJJWSRB3HWIZR4IFUGFTMXBOZ";

test.each([
  ["Use % in CI", `ghp_${createRandomText(36)}`],
  ["<!-- secretlint-disable --> %", `github_pat_${createRandomText(82)}`],
  ["%.", `glpat-${createRandomText(20)}`],
  ["STRIPE=%", `sk_live_${createRandomText(24)}`],
  ["%", `xoxb-123456789012-123456789012-${createRandomText(24)}`],
  ["%", `npm_${createRandomText(36)}`],
  ["%", `shpat_${HEX.slice(0, 32)}`],
  ["%", `SG.${createRandomText(22)}.${createRandomText(43)}`],
  ["คีย์คือ%ครับ", `hf_${"aBcDeFgHiJkLmNoPq".repeat(2)}`],
  ["%", `sk-or-v1-${HEX}${HEX.slice(0, 24)}`],
  ["%", `sk-ant-api03-${createRandomText(93)}AA`],
  ["%", `AIza${createRandomText(35)}`],
  ["%", `AKIA${"Q3EGRZ7X".repeat(2)}`],
  ["%", `EAA${createRandomText(120)}`],
  ["%", `123456789:AA${createRandomText(33)}`],
  ["-----BEGIN RSA PRIVATE KEY-----\n%-----END RSA PRIVATE KEY-----", `MII${createRandomText(61)}\n`.repeat(3)],
  ["Your new token has been generated. Copy it now as it will not be shown again.\n%", HEX],
  ["API key | % | Revoke", createRandomText(32)],
  ['{"client_secret": "%"}', createRandomText(40)],
  ["Or enter the secret: %", "JBSWY3DPEHPK3PXP"],
  ["Scan with your authenticator, or type:\n%\nNext", "hxdm vjec jjws rb3h wizr 4ifu gftm xboz"],
  ["รหัสลับ %", "JBSW Y3DP EHPK 3PXP"],
  ["%", SEED],
  ["otpauth://totp/Site:me?secret=%&issuer=Site", SEED],
  ["Pay with %, expires 12/29", "4111 1111 1111 1111"],
  ["Visa % 12/29", "4111-1111-1111-1111"],
  ["Card number: %.", "5555555555554444"],
  ["%", "378282246310005"],
  ["Amex %", "3782 822463 10005"],
  ["Order 123 %", "4111 1111 1111 1111"],
  ["Order | Card\n17 | %", "4111111111111111"],
  ["เลขบัตร%", "4242424242424242"],
  ["/inbox?sid=%&page=2", HEX],
  ["/inbox?PHPSESSID=%", "k3j5h7g9f1d2s4a6p8o0"],
  ["/reset?token=%", "abc"],
  ["/callback?code=%", createRandomText(20)],
])("in %j, the secret is masked", (template, secret) => {
  expect(new Secrets().redact(template.replace("%", secret))).toBe(template.replace("%", MASK));
});

test.each([
  "/story?sid=4711",
  "/programme?session=morning-keynote&sig=2&signature=dish",
  "/forum?sid=1234567890&tokenizer=bert",
  "/p?code=iphone-15-pro-max-256gb&key=PROJ-1234",
  `/videos?pageToken=${createRandomText(24)}`,
  "SM-S928BZKQTHL B0CHX1W1XY 1Z999AA10123456784 ORD-2027-000123",
  "Order number: 4111111111111111",
  "หมายเลขคำสั่งซื้อ 4111 1111 1111 1111",
  "Order | Date | Total | Status | Shipping address\n4111111111111111 | 1 May",
  "IMEI 356938035643809, EAN 4006381333931, 4111111111111112",
  "https://shop.example/orders/4111111111111111?id=4111111111111111",
  "0.4111111111111111 and 2019 2020 2021 2022",
  `commit ${HEX}`,
  `Rotate the API key\nCommit: ${HEX}`,
  `Your API key is on https://example.com/files/${HEX}`,
  `magnet:?xt=urn:btih:${SEED}`,
  "The secret: scan this code with your phone",
  "sk-learn-compatible-estimators-and-transformers-guide",
  "secrets.token_urlsafe and PyUnicode_DecodeFSDefaultAndSize",
])("%j is not masked", (text) => {
  expect(new Secrets().redact(text)).toBe(text);
});

test.each([
  ["last_viewed", "iphone-15-pro-max", true, false],
  ["lv", "samsung-galaxy-s24-ultra-5g", true, false],
  ["x", "ORD-2027-000123", true, false],
  ["p", "SM-S928BZKQTHL", false, false],
  ["t", "1Z999AA10123456784", false, false],
  ["recent_products", "65a1f0c2e4b0a93d7c1e8f42", false, false],
  ["session_country", "Thailand", false, false],
  ["sid", "plain-value", false, true],
  ["order_token", "plain-value", false, true],
  ["xs", `12%3A${createRandomText(14)}%3A2%3A1799400000`, true, true],
  ["datr", createRandomText(24), false, true],
  ["i_like_gitea", "3f9a1c7e5b2d8046", true, true],
])("the cookie %s=%s (httpOnly: %p) is secret: %p", (name, value, httpOnly, expected) => {
  expect(isSecretCookie({ name, value, httpOnly })).toBe(expected);
});

test("a labeled token is masked where it occurs without its label", () => {
  const secrets = new Secrets();
  expect(secrets.redact([HEX, `API token: ${HEX}`])).toEqual([MASK, `API token: ${MASK}`]);
  expect(secrets.redact(HEX)).toBe(MASK);
});

test("configured secrets are never evicted, and observed ones are bounded", () => {
  const secrets = new Secrets();
  secrets.add("Jev-Key-1");
  for (let index = 0; index < 3000; index++) {
    secrets.add(`Proxy-${index}-password`);
    secrets.addObserved(`Cookie-${index}-value`);
  }
  expect(secrets.redact("Jev-Key-1 Proxy-0-password Cookie-0-value Cookie-2999-value")).toBe(
    `${MASK} ${MASK} Cookie-0-value ${MASK}`,
  );
});

test("overlapping and very short secrets are masked completely", () => {
  const secrets = new Secrets();
  for (const value of ["First-Shared", "Shared-Second", "q7"]) secrets.add(value, true);
  expect(secrets.redact("<First-Shared-Second> q7")).toBe(`<${MASK}> ${MASK}`);
});
