import { expect, test } from "bun:test";
import { Screen } from "../../plugins/phone/screen.ts";
import { RefRegistry } from "../../plugins/phone/screen-elements.ts";
import { classifyAction } from "../../plugins/readonly/action-classifier.ts";

const createNode = (attributes, children = "") => `<node ${attributes} bounds="[0,0][100,100]">${children}</node>`;

/** Classifies a tap on the button `label`, on a screen with the static text `lines` and a few other buttons. */
function classifyTap(label, lines) {
  const texts = lines.map((line) => createNode(`class="TextView" text="${line}"`));
  const buttons = ["Share", "Cancel", label].map((text) =>
    createNode(`class="Button" clickable="true" text="${text}"`),
  );
  const root = createNode('class="FrameLayout"', texts.join("") + createNode('class="LinearLayout"', buttons.join("")));
  const screen = new Screen(`<hierarchy>${root}</hierarchy>`, new RefRegistry());
  const control = screen.toControl(screen.elements.at(-1));
  return classifyAction({ action: { action: "click", ref: control.ref }, control }).kind;
}

test.each([
  ["Confirm", ["Transfer 5,000 THB to Somchai?"], "pay"],
  ["Confirm", ["Review", "To", "Somchai", "Amount", "฿5,000.00", "Transfer fee", "Free"], "pay"],
  ["ยืนยัน", ["ตรวจสอบข้อมูล", "จาก", "นาย ก", "จำนวนเงิน", "500.00 บาท"], "pay"],
  ["ยืน\u200bยัน", ["โอนเงิน"], "pay"],
  ["Xác nhận", ["Chuyển tiền đến Lan", "500.000 đ"], "pay"],
  ["确认", ["向张三转账", "¥200"], "pay"],
  ["Bestätigen", ["Überweisung prüfen", "50 €"], "pay"],
  ["Next", ["Review", "Ann", "Recipient", "$20"], "pay"],
  ["Confirm", ["Transfer", "Currency", "USD"], "pay"],
  ["Slide to confirm", ["Your order", "2 items"], "order"],
  ["Accept", ["Ann sent you a friend request"], "follow"],
  ["OK", ["Photos", "Are you sure you want to delete 3 items?"], "delete"],
  ["OK", ["Maps", "Do you want to uninstall this app?"], "delete"],
  ["OK", ["Delete cookies and site data?"], "delete"],
  ["ตกลง", ["คุณต้องการออกจากระบบหรือไม่"], "account"],
  ["Yes", ["Block Ann?"], "follow"],
  ["Continue", ["Call 555 0100?"], "message"],
  ["Submit", ["Tell us what you think"], "submit"],
  ["Confirm", ["Tuma pesa kwa Juma"], "submit"],
  ["Confirm", [], "submit"],
  ["Unsend", [], "message"],
  ["ยกเลิกข้อความ", [], "message"],
  ["Call", [], "message"],
  ["Video call", [], "message"],
  ["Gọi", [], "message"],
  ["Uninstall", [], "delete"],
  ["Gỡ cài đặt", [], "delete"],
  ["Factory reset", [], "delete"],
  ["Erase all data (factory reset)", [], "delete"],
  ["รีเซ็ตข้อมูลเป็นค่าเริ่มต้น", [], "delete"],
  ["Clear storage", [], "delete"],
  ["Install", [], "edit"],
])("%s on a screen with %j is a write of kind %s", (label, lines, expectedKind) => {
  expect(classifyTap(label, lines)).toBe(expectedKind);
});

test.each([
  ["Confirm", ["Select date"]],
  ["Confirm", ["Filters", "Price", "฿100 - ฿500", "Payment options"]],
  ["ยืนยัน", ["เลือกภาษา"]],
  ["Xác nhận", ["Bộ lọc tìm kiếm"]],
  ["Submit", ["Search flights"]],
  ["Accept", ["We value your privacy", "We use cookies, and share data with partners."]],
  ["Accept all cookies", []],
  ["Yes", ["Are you over 18?"]],
  ["Yes", ["Do you want to exit?"]],
  ["OK", ["No connection"]],
  ["OK", ["Payment failed", "$20 was not charged."]],
  ["Next", ["Headphones", "$20", "Speakers", "$35"]],
  ["Continue", ["Welcome"]],
  ["Cancel", ["Transfer 5,000 THB to Somchai?"]],
  ["No", ["Delete this photo?"]],
  ["Call history", []],
  ["Calls", []],
  ["Install Python on Windows in five minutes", []],
  ["โทรศัพท์", []],
  ["Installed apps", []],
  ["Cài đặt", []],
])("%s on a screen with %j is not a write", (label, lines) => {
  expect(classifyTap(label, lines)).toBeUndefined();
});
