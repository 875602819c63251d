import { expect, test } from "bun:test";
import { classifyAction } from "../../plugins/readonly/action-classifier.ts";
import { READ_LABELS, READ_LINKS, WRITE_LABELS } from "./action-classifier-cases.ts";
import { createControl, PAGE_URL } from "./fixtures.ts";

/** Returns `read`, `unknown` or the write kind. */
function getActionClass(control, action = { action: "click" }) {
  const actionClass = classifyAction({ action, control }, PAGE_URL);
  return actionClass.kind ?? actionClass;
}

const createButton = (name, traits = {}) => createControl("button", name, traits);
const createLink = (name, path) => ({ ...createControl("link", name), href: new URL(path, PAGE_URL).href });
const createField = (name, traits = {}) => createControl("textbox", name, { field: "line", ...traits });
const TYPE_AND_SUBMIT = { action: "type", text: "hello there", submit: true };

test.each([...READ_LABELS, "›"])("button %s is a read", (label) => {
  expect(getActionClass(createButton(label))).toBe("read");
});

test.each([...WRITE_LABELS, "Gefällt mir", "Enviar", "カートに入れる"])("button %s is a write", (label) => {
  expect(getActionClass(createButton(label))).not.toBeOneOf(["read", "unknown"]);
});

test.each([
  ...["Tykkää", "Beğen", "Yes", "Continue", "OK", "", "Blue", "Bangkok", "2025", "Specifications", "สีแดง", "Hà Nội"],
  ...["Close account", "Close issue", "Open an account", "Đóng góp"],
])("button %j is unknown", (label) => {
  expect(getActionClass(createButton(label))).toBe("unknown");
});

test.each(["carousel", "search-results", "price-box"])("an unknown button in a %s group is not a read", (group) => {
  const form = { method: "POST", action: PAGE_URL, submitName: "Osta", fields: ["line"] };
  expect(getActionClass(createButton("Osta", { ancestorLabels: group, hints: "btn-brand" }))).toBe("unknown");
  expect(getActionClass(createButton("Osta", { ancestorLabels: group, submits: true, form }))).toBe("unknown");
});

test.each([
  ["", "icon-heart", "like"],
  ["", "icon-thumbs-up", "like"],
  ["", "icon-bookmark", "like"],
  ["", "icon-send", "message"],
  ["", "icon-trash", "delete"],
  ["", "icon-share", "share"],
  ["", "icon-add-to-cart", "cart"],
  ["♥", "", "like"],
  ["👍", "", "like"],
  ["❤ 12", "", "like"],
  ["🗑", "", "delete"],
])("button %j with class %j is a write of kind %s", (label, hints, expectedKind) => {
  expect(getActionClass(createButton(label, { hints }))).toBe(expectedKind);
});

test.each(["Posts", "Likes", "Comments", "Following", "Buy", "Messages", "โพสต์", "Bình luận", "收藏"])(
  "tab %s is a read",
  (label) => {
    expect(getActionClass(createControl("tab", label))).toBe("read");
  },
);

test.each(["Accept all", "Reject all", "Save preferences", "ยอมรับทั้งหมด", "Đồng ý", "全部接受"])(
  "button %s is a read only in a cookie notice",
  (label) => {
    expect(getActionClass(createButton(label, { ancestorLabels: "cookie-banner" }))).toBe("read");
    expect(getActionClass(createButton(label))).not.toBe("read");
  },
);

test.each(READ_LINKS)("link %s to %s is a read", (label, path) => {
  expect(getActionClass(createLink(label, path))).toBe("read");
});

test.each([
  ["Here", "/item/4/delete", "delete"],
  ["Here", "/?add-to-cart=4", "cart"],
  ["Here", "/logout", "account"],
  ["Here", "/index.php?action=delete&id=4", "delete"],
  ["Here", "/follow/ann", "follow"],
  ["Here", "/vote?id=4", "like"],
  ["Here", "/orders/1042/cancel", "order"],
  ["Here", "/unsubscribe.php?u=4", "follow"],
  ["Like", "/x?id=4", "like"],
  ["Add to cart", "/x?id=4", "cart"],
  ["ถูกใจ", "/x?id=4", "like"],
  ["Mua ngay", "/x?id=4", "order"],
])("link %s to %s is a write of kind %s", (label, path, expectedKind) => {
  expect(getActionClass(createLink(label, path))).toBe(expectedKind);
});

test.each([
  ...["Search", "ค้นหาสินค้า", "Tìm kiếm", "搜索商品", "Search messages", "Filter comments"].map((label) => [
    label,
    "read",
  ]),
  ["Write a comment…", "comment"],
  ["Type a message", "message"],
  ["What's on your mind?", "post"],
  ["เขียนความคิดเห็น", "comment"],
  ["Nhập tin nhắn", "message"],
  ["说点什么", "post"],
  ["Aa", "message"],
  ["Nickname", "unknown"],
])("typing into field %s has class %s", (label, expectedClass) => {
  expect(getActionClass(createField(label), TYPE_AND_SUBMIT)).toBe(expectedClass);
});

test.each([
  ["Enter", "like"],
  ["Space", "like"],
  ["Tab", "read"],
  ["/", "unknown"],
  ["l", "submit"],
])("key %s on a Like button has class %s", (key, expectedClass) => {
  expect(getActionClass(createButton("Like"), { action: "press", key })).toBe(expectedClass);
});

test("Enter in a settings field whose label contains 'find' is a write", () => {
  const form = { method: "POST", action: PAGE_URL, submitName: "Save", fields: ["line", "line"] };
  expect(getActionClass(createField("Where to find the user groups", { form }), TYPE_AND_SUBMIT)).toBe("edit");
});

test.each([
  ["slider", "Top price", "read"],
  ["button", "Next", "unknown"],
  ["button", "Like", "like"],
])("a drag of %s %j is %s", (role, name, expected) => {
  expect(getActionClass(createControl(role, name), { action: "drag" })).toBe(expected);
});
