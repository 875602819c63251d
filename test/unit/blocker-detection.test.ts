import { expect, test } from "bun:test";
import { detectBlocker } from "../../plugins/blockers/index.ts";
import { createControl, PAGE_URL } from "./fixtures.ts";

const PASSWORD_FIELD = createControl("textbox", "Password", { field: "secret" });
const MENU_LINKS = Array.from({ length: 10 }, () => createControl("link", "Section"));
const CAPTCHA_FRAME_URL = "https://site.invalid/recaptcha/api2/anchor?k=1";

function detectOnPage({ text = "", controls = [], ...overrides }, goal = "Read the news") {
  const total = { controls: controls.length, textChars: text.length };
  const page = { url: PAGE_URL, title: "", heading: "", frames: [], text, controls, total, ...overrides };
  return detectBlocker(page, goal, async () => page);
}

test.each([
  ["captcha", { title: "Just a moment..." }],
  ["captcha", { text: "Please verify you are human" }],
  ["captcha", { text: "ยืนยันว่าคุณเป็นมนุษย์" }],
  ["captcha", { text: "Xác minh bạn là con người" }],
  ["captcha", { text: "请完成安全验证" }],
  ["captcha", { frames: [CAPTCHA_FRAME_URL] }],
  ["rate_limit", { httpStatus: 429 }],
  ["rate_limit", { text: "Too many requests" }],
  ["access_denied", { text: "Access denied" }],
  ["paywall", { httpStatus: 402 }],
  ["paywall", { text: "It began on Monday. Subscribe to continue reading." }],
  ["login", { httpStatus: 401 }],
  ["login", { text: "Log in to continue" }],
  ["login", { text: "กรุณาเข้าสู่ระบบ" }],
])("detects %s on %j", async (expectedKind, page) => {
  expect((await detectOnPage(page))?.kind).toBe(expectedKind);
});

test.each([
  ["a long article about captchas", { text: "Sites ask you to verify you are human. ".repeat(40) }],
  ["a short page with a menu", { text: "Too many requests: a guide", controls: MENU_LINKS }],
  ["a captcha frame in a full page", { frames: [CAPTCHA_FRAME_URL], controls: MENU_LINKS }],
  ["a login form in a page's sidebar", { title: "News", text: "Log in", controls: [PASSWORD_FIELD, ...MENU_LINKS] }],
  ["a 404 page", { httpStatus: 404, text: "Not found" }],
])("detects nothing on %s", async (_, page) => {
  expect(await detectOnPage(page)).toBeUndefined();
});

test("an error status overrides the page size limits, and the provider is reported", async () => {
  const text = `Access denied. Cloudflare Ray ID 1. ${"Details. ".repeat(200)}`;
  expect(await detectOnPage({ httpStatus: 403, text, controls: MENU_LINKS })).toEqual({
    kind: "access_denied",
    evidence: "access denied",
    provider: "cloudflare",
  });
});

test.each([
  ["Read the news", "login"],
  ["Log in and read the news", "login"],
  ["Open the login page", undefined],
])("a login page with goal %j has blocker %p", async (goal, expectedKind) => {
  const page = { title: "Sign in", controls: [PASSWORD_FIELD, ...MENU_LINKS] };
  expect((await detectOnPage(page, goal))?.kind).toBe(expectedKind);
});
