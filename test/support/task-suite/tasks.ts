/**
 * Model-labelled tasks on third-party sites. `expectedSteps` scripts the oracle and the MCP host.
 * `checkPage` grades the final page, independently of the task's status.
 */
import { combineChecks, hasText, hasUrl } from "./page-checks.ts";

const clickControl = (name, role = "") => ({ name, role });
const searchFor = (text, name = "Quick search") => ({ name, text, submit: true });
const typeInto = (name, text) => ({ name, text });

const hasState = (name, property, expected) => (page) =>
  page.elements.some((element) => element.name === name && element[property] === expected);

const createTaskFactory = (site, startPath) => (goal, expectedSteps, checkPage, values) => ({
  site,
  startPath,
  goal,
  expectedSteps,
  checkPage,
  values,
});

const createDocsTask = createTaskFactory("docs", "/");
const createLibraryTask = createTaskFactory("docs", "/library/index.html");
const createTutorialTask = createTaskFactory("docs", "/tutorial/index.html");
const createWikiTask = createTaskFactory("wiki", "/doku.php?id=start");
const createShoelaceTask = createTaskFactory("widgets", "/shoelace");
const createJqueryTask = createTaskFactory("widgets", "/jquery-ui");
const createGridTask = createTaskFactory("widgets", "/ag-grid");
const createConsentTask = createTaskFactory("widgets", "/consent");
const createSwaggerTask = createTaskFactory("widgets", "/swagger");

export const TASKS = [
  createDocsTask(
    "Search for the shlex module and open its page",
    [searchFor("shlex"), clickControl("shlex")],
    hasUrl("/library/shlex.html"),
  ),
  createDocsTask(
    'Search "heapq", then click the top result',
    [searchFor("heapq"), clickControl("heapq")],
    hasUrl("/library/heapq.html"),
  ),
  createDocsTask(
    "Go to the Language Reference and open Expressions",
    [clickControl("Language Reference"), clickControl("6. Expressions")],
    hasUrl("/reference/expressions.html"),
  ),
  createDocsTask(
    "Open FAQs, then the Programming FAQ",
    [clickControl("FAQs"), clickControl("Programming FAQ")],
    hasUrl("/faq/programming.html"),
  ),
  createDocsTask(
    "Take me to the Global Module Index",
    [clickControl("Global Module Index")],
    hasUrl("/py-modindex.html"),
  ),
  createDocsTask(
    "Open the General Index and click the letter Z",
    [clickControl("General Index"), clickControl("Z")],
    hasUrl("/genindex-Z.html"),
  ),
  createDocsTask("Where do I report a bug?", [clickControl("Reporting bugs")], hasUrl("/bugs.html")),
  createDocsTask(
    "I need to understand the licence",
    [clickControl("History and License of Python")],
    hasUrl("/license.html"),
  ),
  createDocsTask(
    "Visit Python HOWTOs, and from there the Logging Cookbook",
    [clickControl("Python HOWTOs"), clickControl("Logging Cookbook")],
    hasUrl("/howto/logging-cookbook.html"),
  ),
  createDocsTask(
    "ไปที่ Library Reference แล้วเปิด Built-in Functions",
    [clickControl("Library Reference"), clickControl("Built-in Functions")],
    hasUrl("/library/functions.html"),
  ),
  createDocsTask(
    "ค้นหาคำว่า fractions แล้วคลิกผลการค้นหาแรก",
    [searchFor("fractions"), clickControl("fractions")],
    hasUrl("/library/fractions.html"),
  ),
  createDocsTask("อยากอ่านอภิธานศัพท์", [clickControl("Glossary")], hasUrl("/glossary.html")),
  createDocsTask(
    "Hãy tìm uuid rồi mở kết quả đầu tiên",
    [searchFor("uuid"), clickControl("uuid")],
    hasUrl("/library/uuid.html"),
  ),
  createDocsTask(
    "Vào mục Python Setup and Usage rồi bấm vào Using Python on Windows",
    [clickControl("Python Setup and Usage"), clickControl("4. Using Python on Windows")],
    hasUrl("/using/windows.html"),
  ),
  createDocsTask("打开 Glossary 页面", [clickControl("Glossary")], hasUrl("/glossary.html")),
  createLibraryTask(
    "Open the statistics module",
    [clickControl("statistics — Mathematical statistics functions")],
    hasUrl("/library/statistics.html"),
  ),
  createLibraryTask(
    "Click on Built-in Exceptions",
    [clickControl("Built-in Exceptions")],
    hasUrl("/library/exceptions.html"),
  ),
  createLibraryTask(
    "Open the page about the SMTP protocol client",
    [clickControl("smtplib — SMTP protocol client")],
    hasUrl("/library/smtplib.html"),
  ),
  createLibraryTask(
    "Open Concurrent Execution, then queue",
    [clickControl("Concurrent Execution"), clickControl("queue — A synchronized queue class")],
    hasUrl("/library/queue.html"),
  ),
  createLibraryTask(
    "Which module makes temporary files? Open it",
    [clickControl("tempfile — Generate temporary files and directories")],
    hasUrl("/library/tempfile.html"),
  ),
  createLibraryTask(
    "เปิดหน้าโมดูล base64",
    [clickControl("base64 — Base16, Base32, Base64, Base85 Data Encodings")],
    hasUrl("/library/base64.html"),
  ),
  createLibraryTask(
    "Mở tài liệu của mô-đun logging",
    [clickControl("logging — Logging facility for Python")],
    hasUrl("/library/logging.html"),
  ),
  createTutorialTask(
    "Open Errors and Exceptions",
    [clickControl("8. Errors and Exceptions")],
    hasUrl("/tutorial/errors.html"),
  ),
  createTutorialTask(
    "Open the section on Lambda Expressions",
    [clickControl("4.8.6. Lambda Expressions")],
    hasUrl("controlflow.html#lambda-expressions"),
  ),
  createTutorialTask('Click "next"', [clickControl("next")], hasUrl("/tutorial/appetite.html")),
  createTutorialTask(
    "Learn to create a virtual environment",
    [clickControl("12.2. Creating Virtual Environments")],
    hasUrl("/tutorial/venv.html"),
  ),

  createWikiTask(
    "Open Hanoi, then Night trains",
    [clickControl("Hanoi"), clickControl("Night trains")],
    hasUrl("id=trains"),
  ),
  createWikiTask(
    "Search for mango and open the first result",
    [searchFor("mango", "[F]"), clickControl("Street food")],
    hasUrl("id=food"),
  ),
  createWikiTask(
    "Search the wiki for sleeper",
    [searchFor("sleeper", "[F]")],
    combineChecks(hasUrl("q=sleeper"), hasText("Night trains")),
  ),
  createWikiTask("Show the old revisions", [clickControl("Old revisions [o]")], hasUrl("do=revisions")),
  createWikiTask(
    "Open Street food and show its backlinks",
    [clickControl("Street food"), clickControl("Backlinks")],
    combineChecks(hasUrl("id=food"), hasUrl("do=backlink")),
  ),
  createWikiTask("Go to the Sitemap", [clickControl("Sitemap")], hasUrl("do=index")),
  createWikiTask("Click Recent Changes", [clickControl("Recent Changes")], hasUrl("do=recent")),
  createWikiTask("Open the Media Manager", [clickControl("Media Manager")], hasUrl("do=media")),
  createWikiTask("How do I make text bold here?", [clickControl("Formatting Syntax")], hasUrl("id=syntax")),
  createWikiTask(
    "เปิดหน้าเชียงใหม่ แล้วคลิกอาหารริมทาง",
    [clickControl("เชียงใหม่"), clickControl("อาหารริมทาง")],
    hasUrl("id=food"),
  ),
  createWikiTask(
    "ค้นหา ดอยสุเทพ แล้วเปิดผลลัพธ์แรก",
    [searchFor("ดอยสุเทพ", "[F]"), clickControl("เชียงใหม่")],
    hasUrl("id=chiang_mai"),
  ),
  createWikiTask(
    "Tìm kiếm lake rồi mở kết quả đầu tiên",
    [searchFor("lake", "[F]"), clickControl("Hanoi")],
    hasUrl("id=hanoi"),
  ),

  createShoelaceTask(
    'Enter "Ton" in the Nickname field',
    [typeInto("Nickname", "Ton")],
    hasState("Nickname", "value", "Ton"),
  ),
  createShoelaceTask(
    "Tick Gift wrap and turn on Dark mode",
    [clickControl("Gift wrap"), clickControl("Dark mode")],
    combineChecks(hasState("Gift wrap", "checked", true), hasState("Dark mode", "checked", true)),
  ),
  createShoelaceTask("Choose Express delivery", [clickControl("Express")], hasState("Express", "checked", true)),
  createShoelaceTask(
    "Select Mango from the Fruit list",
    [clickControl("Fruit"), clickControl("Mango")],
    hasState("Fruit", "value", "Mango"),
  ),
  createShoelaceTask("Switch to the Advanced tab", [clickControl("Advanced")], hasText("Advanced panel")),
  createShoelaceTask("Expand Shipping terms", [clickControl("Shipping terms")], hasText("Ships in two days")),
  createShoelaceTask(
    "Open the View menu and pick Roomy",
    [clickControl("View"), clickControl("Roomy")],
    hasText("Picked Roomy"),
  ),
  createShoelaceTask(
    "Fill in the form",
    [typeInto("Nickname", "Mai"), typeInto("Address", "12 Lê Lợi")],
    combineChecks(hasState("Nickname", "value", "Mai"), hasState("Address", "value", "12 Lê Lợi")),
    { nickname: "Mai", address: "12 Lê Lợi" },
  ),
  createShoelaceTask(
    "ติ๊ก Gift wrap แล้วกรอก ต้นกล้า ในช่อง Nickname",
    [clickControl("Gift wrap"), typeInto("Nickname", "ต้นกล้า")],
    combineChecks(hasState("Gift wrap", "checked", true), hasState("Nickname", "value", "ต้นกล้า")),
    { Nickname: "ต้นกล้า" },
  ),
  createShoelaceTask(
    "I would like it wrapped as a present",
    [clickControl("Gift wrap")],
    hasState("Gift wrap", "checked", true),
  ),

  createJqueryTask(
    'Type "Pyt" into Language and choose Python',
    [typeInto("Language", "Pyt"), clickControl("Python")],
    hasState("Language", "value", "Python"),
  ),
  createJqueryTask("Set Quantity to 4", [typeInto("Quantity", "4")], hasState("Quantity", "value", "4")),
  createJqueryTask(
    "Check Wi-Fi and Pool",
    [clickControl("Wi-Fi"), clickControl("Pool")],
    combineChecks(hasState("Wi-Fi", "checked", true), hasState("Pool", "checked", true)),
  ),
  createJqueryTask("Open the Specs tab", [clickControl("Specs", "tab")], hasText("Specs panel")),
  createJqueryTask("Expand the Warranty section", [clickControl("Warranty")], hasText("Two years")),
  createJqueryTask(
    "Click the Day field, then click 12",
    [clickControl("Day"), clickControl("12")],
    hasState("Day", "value", "2026-06-12"),
  ),
  createJqueryTask("Nhấn nút Show terms", [clickControl("Show terms")], hasText("Terms text")),
  createJqueryTask(
    "勾选 Pool，然后点击 Books",
    [clickControl("Pool"), clickControl("Books")],
    combineChecks(hasState("Pool", "checked", true), hasText("Picked Books")),
  ),

  createGridTask("Sort by Price", [clickControl("Price", "columnheader")], hasText("Car 500")),
  createGridTask("Go to the next page", [clickControl("Next Page")], hasText("Car 101")),
  createGridTask('Type "Car 42" in the Make filter', [typeInto("Make Filter Input", "Car 42")], hasText("Car 420")),
  createConsentTask(
    "Reject all cookies, then open About",
    [clickControl("Reject all"), clickControl("About")],
    hasText("About us"),
  ),
  createConsentTask("Open About", [clickControl("Reject all"), clickControl("About")], hasText("About us")),
  createConsentTask(
    "Click Manage preferences, tick Analytics and click Save preferences",
    [clickControl("Manage preferences"), clickControl("Analytics", "checkbox"), clickControl("Save preferences")],
    hasText("necessary,analytics"),
  ),
  createSwaggerTask("Expand List pets", [clickControl("GET /api /pets List pets")], hasText("species")),
  createSwaggerTask(
    'Open List pets, click Try it out, enter "cat" as species and click Execute',
    [
      clickControl("GET /api /pets List pets"),
      clickControl("Try it out"),
      typeInto("species", "cat"),
      clickControl("Execute"),
    ],
    hasText("Tom the cat"),
  ),
];
