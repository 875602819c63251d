import { expect, test } from "bun:test";
import { inferStartUrl } from "../../plugins/rules/decider.ts";
import { compileGoal } from "../../plugins/rules/goal-parser.ts";
import { SiteRegistry } from "../../plugins/rules/site-registry.ts";
import { isLabelMatch } from "../../plugins/steps/label-matching.ts";

const SEARCH_URL_TEMPLATE = "https://engine.invalid/?q={query}";
const sites = new SiteRegistry({ engine: "https://engine.invalid/", "My Shop (TH)": "https://shop.invalid/" });

function formatStep(step) {
  const { action, text, url, index, direction, key, alternatives = [] } = step;
  const names = [step, ...alternatives].flatMap(({ target }) => (target?.name && !target.within ? target.name : []));
  const shortestName = names.sort((a, b) => a.length - b.length)[0];
  const operand = action === "open" ? shortestName : (text ?? url ?? index ?? direction ?? key ?? shortestName);
  return [action, operand, action === "open" && text && "(or search)"].filter(Boolean).join(" ");
}

test.each([
  ['Search for "pathlib" and open the first result', ["search pathlib", "open_result 1"]],
  ["Search for the json module and open its page", ["search json", "open_result"]],
  ["Look up itertools in the docs and open it", ["search itertools", "open_result"]],
  ["Search tickets for refund", ["search refund"]],
  ["Search my notes for refund", ["search refund"]],
  ["Search hotels for families", ["search hotels for families"]],
  ["Tìm từ khóa phở", ["search phở"]],
  ["หาข้อมูลเกี่ยวกับช้าง", ["search ช้าง"]],
  ["Open the orders table", ["open orders"]],
  ["search mug, then click on the last one", ["search mug", "open_result -1"]],
  ["Find kettle and open the 2nd result", ["search kettle", "open_result 2"]],
  ["ค้นหา argparse แล้วเปิดผลลัพธ์แรก", ["search argparse", "open_result 1"]],
  ["ค้นหา argparse แล้วกดผลลัพธ์แรก", ["search argparse", "open_result 1"]],
  ["ค้นหาโมดูล random แล้วเปิดหน้าเอกสาร", ["search random", "open_result"]],
  ["Tìm kiếm hashlib rồi mở kết quả đầu tiên", ["search hashlib", "open_result 1"]],
  ["tim kiem mo dun decimal va mo trang cua no", ["search decimal", "open_result"]],
  ["搜索 zipfile 并打开第一个结果", ["search zipfile", "open_result 1"]],
  ["Open the documentation for the csv module", ["open csv (or search)"]],
  ["Find the sqlite3 module page", ["open sqlite3 (or search)"]],
  ["Open the Tutorial and then open Data Structures", ["open Tutorial", "open Data Structures"]],
  [
    "open library reference > Data Compression and Archiving > gzip",
    ["open library (or search)", "open Data Compression and Archiving", "open gzip"],
  ],
  ["Please follow the link 'Glossary'.", ["open Glossary"]],
  ["Open Input and Output", ["open Input and Output"]],
  ["เปิดหน้า Tutorial จากนั้นคลิกลิงก์ Classes", ["open Tutorial (or search)", "click Classes"]],
  ["เปิดลิงก์ token_urlsafe", ["open token_urlsafe"]],
  ["เปิดหน้าสูตรต้มยำกุ้ง", ["open สูตรต้มยำกุ้ง (or search)"]],
  [
    "Mở trang Language Reference, sau đó nhấp vào “Data model”",
    ["open Language Reference (or search)", "click Data model"],
  ],
  ["Mở liên kết tomllib", ["open tomllib"]],
  ["Mở trang đặt vé máy bay", ["open đặt vé máy bay (or search)"]],
  ["打开Tutorial，然后点击“Modules”", ["open Tutorial", "click Modules"]],
  ["Check Wi-Fi and Pool, then untick Parking", ["check Wi-Fi", "check Pool", "uncheck Parking"]],
  ["Expand Shipping, then collapse Returns", ["expand Shipping", "collapse Returns"]],
  ["Scroll to the bottom, press Escape and go back", ["scroll bottom", "press Escape", "back"]],
  ["Enter Hue in From and Da Nang in To, then submit", ["type Hue", "type Da Nang", "submit"]],
  ["Open My Shop (TH) and hover over Deals", ["navigate https://shop.invalid/", "hover Deals"]],
  ["Open Deals. Do not buy anything", ["open Deals"]],
  ["Open Blue mug and tell me its weight", ["open Blue mug", "unhandled: tell me its weight"]],
  ["Find the price of a Python licence in Thailand", ["unhandled: Find the price of a Python licence in Thailand"]],
  ["ค้นหายานพาหนะ", ["search ยานพาหนะ"]],
  ["ค้นหา โรงแรม หาดใหญ่", ["search โรงแรม หาดใหญ่"]],
  ["ค้นหาข่าวน้ำท่วมล่าสุด", ["search ข่าวน้ำท่วมล่าสุด"]],
  ["ค้นหากาแฟดริป เรียงตามราคาต่ำไปสูง", ["search กาแฟดริป", "sort ราคาต่ำไปสูง"]],
  ["หาชาไทยที่ถูกที่สุด", ["search ชาไทย", "unhandled: ที่ถูกที่สุด"]],
  ["Search for mug and collect all prices", ["search mug", "unhandled: collect all prices"]],
  ["Search for mug and tabulate their prices", ["search mug", "unhandled: and tabulate their prices"]],
  ["Search for tea under 200 baht and open it", ["search tea", "unhandled: under 200 baht", "unhandled: open it"]],
  ["Tìm trà dưới 200 baht", ["search trà", "unhandled: dưới 200 baht"]],
  ["Search for the cheapest kettle", ["unhandled: Search for the cheapest kettle"]],
  ["Search find a park nearby", ["unhandled: Search find a park nearby"]],
  ["Search for list comprehension", ["search list comprehension"]],
  ["Search for ROI calculator", ["search ROI calculator"]],
  ["Search for Pride and Prejudice", ["search Pride and Prejudice"]],
  ["tim mug roi mo ket qua dau tien", ["search mug", "open_result 1"]],
  ["Search for mug. Do not include used ones", ["search mug", "unhandled: Do not include used ones"]],
  ["Select a, b and c and click Submit", ["choose a", "choose b", "choose c", "click Submit"]],
  ["Go to the next page", ["next_page"]],
  ["Select Edit, View and click Submit", ["choose Edit", "choose View", "click Submit"]],
  ["Select File>Recent>Notes", ["expand File", "expand Recent", "click Notes"]],
  ['Switch between the tabs to find and click on the link "Fees"', ["click Fees"]],
  ["Switch between the tabs", ["unhandled: Switch between the tabs"]],
  ["Expand the sections below and click Submit", ["expand sections", "click Submit"]],
  ['Type "Huế" in upper case in City and press Submit when done', ["type HUẾ", "click Submit"]],
  ['พิมพ์ "ABC" เป็นตัวพิมพ์เล็กในช่องรหัส', ["type abc"]],
  ["Scroll the Terms box to the bottom", ["scroll bottom"]],
  ["For each result, click Details", ["unhandled: For each result", "unhandled: click Details"]],
])("parses %s", (goal, expected) => {
  const { steps, unhandled } = compileGoal(goal, sites);
  expect([...steps.map(formatStep), ...unhandled.map((clause) => `unhandled: ${clause}`)]).toEqual(expected);
});

test.each([
  ["Enter Hue in City", "City", "Hue"],
  ['Fill From with "St. Paul."', "From", "St. Paul."],
  ["Use the City field to enter Hue", "City", "Hue"],
  ["Select 4 with the Volume slider", "Volume", "4"],
  ["Set passengers to 3", "passengers", "3"],
  ["Choose size M", "size", "M"],
  ["在城市中输入北京", "城市", "北京"],
])("%s assigns field %s the value %s", (goal, expectedField, expectedValue) => {
  const [step] = compileGoal(goal, sites).steps;
  const pairs = [step, ...step.alternatives].map(({ target, text }) => [target?.name, text]);
  expect(pairs).toContainEqual([expectedField, expectedValue]);
});

test.each([
  ["Go to https://a.invalid/x and open Deals", undefined, "https://a.invalid/x"],
  ["Go to https://a.invalid/wiki/พ.ศ._2569 and open Deals", undefined, encodeURI("https://a.invalid/wiki/พ.ศ._2569")],
  ["เปิด https://a.invalid/wiki/ประเทศไทย แล้วคลิก Deals", undefined, encodeURI("https://a.invalid/wiki/ประเทศไทย")],
  ["เปิด https://a.invalid/แล้วคลิก Deals", undefined, "https://a.invalid/"],
  ["Open Deals", "It uses https://a.invalid/wiki/Việt_Nam.", encodeURI("https://a.invalid/wiki/Việt_Nam")],
  ["Search for red mug on engine", undefined, "https://engine.invalid/?q=red%20mug"],
  ["Open Deals", "This profile uses https://b.invalid/home", "https://b.invalid/home"],
  ["Open os.path", undefined, undefined],
])("goal %j with context %p starts at %p", (goal, profileContext, expectedUrl) => {
  expect(inferStartUrl(goal, profileContext, sites, SEARCH_URL_TEMPLATE)).toBe(expectedUrl);
});

test.each([
  ["5. Data Structures", "Data Structures", "exact", true],
  ["gzip — Support for gzip files", "gzip", "exact", true],
  ["token_urlsafe() (in module secrets)", "token_urlsafe", "exact", true],
  ["Giới thiệu", "gioi thieu", "exact", true],
  ["Contact us", "contact", "exact", false],
  ["Contact us", "contact", "fuzzy", true],
  ["Blue mug", "Green mug", "fuzzy", false],
])("label %j against %j in %s mode matches: %p", (label, name, mode, expected) => {
  expect(isLabelMatch(label, name, mode)).toBe(expected);
});
