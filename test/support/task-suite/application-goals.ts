/**
 * Model-written goals on real applications. Each has an objective, equivalent `steps`, and checks of the final page.
 * A goal without checks cannot be satisfied, so `done` is wrong for it.
 */
import { hash } from "node:crypto";
import { combineChecks, hasText, hasUrl, lacksText } from "./page-checks.ts";

export const click = (name, role) => ({ action: "click", name, role });
export const search = (text) => ({ action: "search", text });
export const openResult = (index) => ({ action: "open_result", index });
export const NEXT_PAGE = { action: "next_page" };

/** The prices in the last column of a table are in the order of `direction`: 1 or -1. */
const hasPriceOrder = (direction) => (page) => {
  const prices = [...page.text.matchAll(/\t(\d+)$/gm)].map((match) => Number(match[1]) * direction);
  return prices.length > 10 && prices.every((price, index) => index === 0 || price >= prices[index - 1]);
};

export const defineGoals = (application, startPath, rows) =>
  rows.map(([objective, steps, ...checks]) => ({
    application,
    startPath,
    objective,
    steps,
    checkPage: checks.length > 0 ? combineChecks(...checks) : undefined,
    /** No change to the product may be based on a held-out goal. */
    isHeldOut: hash("sha256", `${application} ${objective}`, "buffer")[0] % 2 === 1,
  }));

export const APPLICATION_GOALS = [
  ...defineGoals("docs", "/", [
    [
      "Look up dataclasses and open the first result",
      [search("dataclasses"), openResult(1)],
      hasUrl("/library/dataclasses.html"),
    ],
    ["Search the docs for weakref", [search("weakref")], hasUrl("q=weakref"), hasText("Weak references")],
    [
      "Open the Tutorial and go to Data Structures",
      [click("Tutorial"), click("5. Data Structures")],
      hasUrl("/tutorial/datastructures.html"),
    ],
    ["Please show me the Glossary", [click("Glossary")], hasUrl("/glossary.html")],
    ["ช่วยค้นหา argparse ให้หน่อย", [search("argparse")], hasUrl(/q=argparse(?:&|$)/), hasText("Parser for command-line")],
    [
      "เข้าหน้า Python HOWTOs แล้วเปิด Sorting HOW TO",
      [click("Python HOWTOs"), click("Sorting HOW TO")],
      hasUrl("/howto/sorting.html"),
    ],
    ["Tìm kiếm calendar và mở kết quả đầu tiên", [search("calendar"), openResult(1)], hasUrl("/library/calendar.html")],
    ["Mở trang Language Reference giúp tôi", [click("Language Reference")], hasUrl("/reference/index.html")],
    ["Open the chapter on Kubernetes operators", [click("Kubernetes operators")]],
    ["ค้นหา zzqxv แล้วเปิดผลลัพธ์แรก", [search("zzqxv"), openResult(1)]],
  ]),
  ...defineGoals("dokuwiki", "/doku.php?id=start", [
    ["Find pages that mention noodles", [search("noodles")], hasUrl(/q=noodles(?:&|$)/), hasText("sticky rice")],
    ["Go to Hanoi and then Street food", [click("Hanoi"), click("Street food")], hasUrl(/id=food$/)],
    ["search berths, open the top hit", [search("berths"), openResult(1)], hasUrl("id=trains")],
    ["ดูหน้าเชียงใหม่", [click("เชียงใหม่")], hasUrl("id=chiang_mai")],
    ["ค้นหาคำว่าภาคเหนือ", [search("ภาคเหนือ")], hasUrl(/q=ภาคเหนือ(?:&|$)/), hasText("ดอยสุเทพ")],
    ["Xem trang Recent Changes", [click("Recent Changes")], hasUrl("do=recent")],
    ["Tìm từ khóa mountains rồi bấm vào kết quả đầu tiên", [search("mountains"), openResult(1)], hasUrl("id=trains")],
    ["Open Unwritten page", [click("Unwritten page")]],
    ["Tìm submarine rồi mở kết quả đầu tiên", [search("submarine"), openResult(1)]],
  ]),
  ...defineGoals("datasette", "/travel/places", [
    ["Search for ferries", [search("ferries")], hasUrl(/_search=ferries(?:&|$)/), hasText("8 rows")],
    ["Sort the table by price", [click("price", "link")], hasUrl(/_sort(?:_desc)?=price/)],
    ["Sort by price from high to low", [click("price", "link"), click("price ▼")], hasUrl("_sort_desc=price")],
    [
      "Search for pagoda and sort by price",
      [search("pagoda"), click("price", "link")],
      hasUrl("_search=pagoda&"),
      hasUrl(/_sort(?:_desc)?=price/),
    ],
    ["Show the next page of rows", [NEXT_PAGE], hasUrl("_next=20")],
    ["เรียงตาม city", [click("city", "link")], hasUrl(/_sort(?:_desc)?=city/)],
    ["ค้นหา Phuket", [search("Phuket")], hasUrl(/_search=Phuket(?:&|$)/), hasText("6 rows")],
    ["ไปหน้าถัดไป", [NEXT_PAGE], hasUrl("_next=20")],
    ["Sắp xếp theo title", [click("title", "link")], hasUrl(/_sort(?:_desc)?=title/)],
    ["Tìm kiếm Khon Kaen", [search("Khon Kaen")], hasUrl(/_search=Khon\+Kaen(?:&|$)/), hasText("6 rows")],
    ["Sort by rating", [click("rating", "link")]],
    ["Tìm ceramics rồi sang trang tiếp theo", [search("ceramics"), NEXT_PAGE]],
  ]),
  ...defineGoals("datasette", "/", [
    ["Open the places table", [click("places")], hasUrl(/\/travel\/places$/)],
    [
      "Mở bảng places rồi tìm waterfall",
      [click("places"), search("waterfall")],
      hasUrl(/places\?_search=waterfall(?:&|$)/),
    ],
  ]),
  ...defineGoals("gitea", "/somchai/travel", [
    ["Open the Issues tab", [click("Issues")], hasUrl(/\/travel\/issues$/)],
    [
      "Go to Issues, then Milestones, and open Spring",
      [click("Issues"), click("Milestones"), click("Spring")],
      hasUrl("/milestone/1"),
    ],
    ["เปิดแท็บ Issues แล้วค้นหา temple", [click("Issues"), search("temple")], hasUrl(/\/issues\?.*q=temple(?:&|$)/)],
    ["Vào Explore rồi mở recipes", [click("Explore"), click("recipes")], hasUrl(/\/somchai\/recipes$/)],
    ["Xem mục Releases", [click("Releases")], hasUrl(/\/releases$/)],
    ["Open the Security advisories tab", [click("Security advisories")]],
  ]),
  ...defineGoals("gitea", "/somchai/travel/issues", [
    ["Search issues for railway", [search("railway")], hasUrl(/q=railway(?:&|$)/), hasText("Nan railway")],
    ["Search for river and open the second result", [search("river"), openResult(2)], hasUrl(/\/issues\/30$/)],
    ["Show the closed issues", [click("6 Closed")], hasUrl("state=closed")],
    ["Sort by Oldest", [click("Sort"), click("Oldest")], hasUrl("sort=oldest")],
    ["Go to page 2", [NEXT_PAGE], hasUrl("page=2")],
    ['Open the issue "Nan museum"', [click("Nan museum")], hasUrl(/\/issues\/38$/)],
    ["ค้นหา museum แล้วเปิดอันแรก", [search("museum"), openResult(1)], hasUrl(/\/issues\/39$/)],
    ["กด Labels", [click("Labels")], hasUrl(/\/labels$/)],
    ["Chuyển sang trang tiếp theo", [NEXT_PAGE], hasUrl("page=2")],
    ["Nhấp vào Phuket park", [click("Phuket park")], hasUrl(/\/issues\/43$/)],
    ["ค้นหา volcano แล้วเปิดผลลัพธ์แรก", [search("volcano"), openResult(1)]],
    ["Search for market and open the 12th result", [search("market"), openResult(12)]],
  ]),
  ...defineGoals("mediawiki", "/index.php/สถานที่ท่องเที่ยว", [
    ["ค้นหาน้ำตก", [search("น้ำตก")], hasUrl(/search=น้ำตก(?:&|$)/), hasText("อุทยานน่าน")],
    ["ค้นหาน้ำตกแล้วเปิดผลลัพธ์แรก", [search("น้ำตก"), openResult(1)], hasUrl("อุทยานกระบี่")],
    ["ช่วยหาข้อมูลเกี่ยวกับเจดีย์หน่อยครับ", [search("เจดีย์")], hasUrl(/search=เจดีย์(?:&|$)/), hasText("วัดน่าน")],
    ["ค้นหา เครื่องปั้นดินเผา", [search("เครื่องปั้นดินเผา")], hasUrl(/search=เครื่องปั้นดินเผา(?:&|$)/), hasText("พิพิธภัณฑ์น่าน")],
    ["เปิดบทความวัดอยุธยา", [click("วัดอยุธยา")], hasUrl(/\/วัดอยุธยา$/)],
    ["คลิกตลาดน่าน แล้วกดดูประวัติ", [click("ตลาดน่าน"), click("ดูประวัติ")], hasUrl("title=ตลาดน่าน&action=history")],
    ["เรียงตามราคาจากน้อยไปมาก", [click("ราคา", "columnheader")], hasPriceOrder(1)],
    ["ไปที่หน้าปรับปรุงล่าสุด", [click("ปรับปรุงล่าสุด")], hasUrl("พิเศษ:ปรับปรุงล่าสุด")],
    ["Search for มะม่วง", [search("มะม่วง")], hasUrl(/search=มะม่วง(?:&|$)/), hasText("ตลาดน่าน")],
    ["Mở bài แม่น้ำภูเก็ต", [click("แม่น้ำภูเก็ต")], hasUrl(/\/แม่น้ำภูเก็ต$/)],
    ["ค้นหาภูเขาไฟแล้วเปิดผลลัพธ์แรก", [search("ภูเขาไฟ"), openResult(1)]],
    ["เปิดหน้าวัดลำปาง", [click("วัดลำปาง")]],
  ]),
  ...defineGoals("shaarli", "/", [
    ["Search my bookmarks for sleeper", [search("sleeper")], hasUrl(/searchterm=sleeper(?:&|$)/), hasText("railway")],
    ["Open the tag cloud", [click("Tag cloud")], hasUrl("/tags/cloud")],
    ["Click Tag cloud, then click temple", [click("Tag cloud"), click("temple")], hasUrl("searchtags=temple")],
    ["Next page", [NEXT_PAGE], hasUrl("page=2")],
    ["หา ceramics", [search("ceramics")], hasUrl(/searchterm=ceramics(?:&|$)/), hasText("museum")],
    ["เปิดหน้า Daily", [click("Daily")], hasUrl("/daily")],
    ["Tìm sticky rice", [search("sticky rice")], hasUrl(/searchterm=sticky\+rice(?:&|$)/), hasText("market")],
    ["Hãy tìm kiếm Krabi", [search("Krabi")], hasUrl(/searchterm=Krabi(?:&|$)/), hasText("Krabi river")],
    // The bookmarks' host does not exist, so these end on the browser's error page.
    ["Search for ferries and open the first result", [search("ferries"), openResult(1)]],
    ["Mở Nan park", [click("Nan park")]],
  ]),
  ...defineGoals("tiddlywiki", "/", [
    ["Open Krabi market", [click("Krabi market")], hasText("sticky rice in Krabi")],
    ["Switch to the Recent tab", [click("Recent", "tab")], hasText("Loei park")],
    ["Search for pagoda", [search("pagoda")], hasText("Nan temple")],
    ["เปิดแท็บ Recent แล้วคลิก Nan river", [click("Recent", "tab"), click("Nan river")], hasText("every hour in Nan")],
    ["Bấm vào Loei market", [click("Loei market")], hasText("sticky rice in Loei")],
    ["Mở Hanoi market", [click("Hanoi market")]],
  ]),
  ...defineGoals("transmission", "/transmission/web/", [
    ["Search for river", [search("river")], hasText("bangkok-river"), lacksText("bangkok-market")],
    [
      'Type "temple" in the Filter box',
      [{ action: "type", name: "Filter", text: "temple" }],
      hasText("bangkok-temple"),
      lacksText("bangkok-market"),
    ],
    [
      "พิมพ์ museum ในช่อง Filter",
      [{ action: "type", name: "Filter", text: "museum" }],
      hasText("bangkok-museum"),
      lacksText("bangkok-market"),
    ],
    [
      "Nhập park vào ô Filter",
      [{ action: "type", name: "Filter", text: "park" }],
      hasText("bangkok-park"),
      lacksText("bangkok-market"),
    ],
    ["ไปหน้าถัดไป", [NEXT_PAGE]],
  ]),
];
