/** A second model-written set, frozen before its first run. See `application-goals.ts` for the format. */
import { click, defineGoals, NEXT_PAGE, openResult, search } from "./application-goals.ts";
import { hasText, hasUrl, lacksText } from "./page-checks.ts";

const sort = (text) => ({ action: "sort", text });

export const FURTHER_GOALS = [
  ...defineGoals("docs", "/", [
    ["Search for tempfile, then open the top result", [search("tempfile"), openResult(1)], hasUrl("/tempfile.html")],
    [
      "ช่วยค้นหาคำว่า fractions ในเอกสาร",
      [search("fractions")],
      hasUrl(/q=fractions(?:&|$)/),
      hasText("Rational numbers"),
    ],
    [
      "Vào Library Reference rồi bấm Built-in Functions",
      [click("Library Reference"), click("Built-in Functions")],
      hasUrl("/library/functions.html"),
    ],
    ["Tra cứu qqzzxw rồi mở kết quả thứ hai", [search("qqzzxw"), openResult(2)]],
  ]),
  ...defineGoals("dokuwiki", "/doku.php?id=start", [
    ["Look up quarter on this wiki", [search("quarter")], hasUrl(/q=quarter(?:&|$)/), hasText("north of the lake")],
    ["เปิดหน้า Hanoi แล้วคลิก Night trains", [click("Hanoi"), click("Night trains")], hasUrl("id=trains")],
    ["Mở Sitemap", [click("Sitemap")], hasUrl("do=index")],
  ]),
  ...defineGoals("datasette", "/travel/places", [
    ["Order the rows by region", [sort("region")], hasUrl(/_sort(?:_desc)?=region/)],
    [
      "ค้นหา gallery แล้วเรียงตาม price จากมากไปน้อย",
      [search("gallery"), sort("price, descending")],
      hasUrl("_search=gallery"),
      hasUrl("_sort_desc=price"),
    ],
    ["Sang trang sau, rồi sang trang sau", [NEXT_PAGE, NEXT_PAGE], hasUrl("_next=40")],
    ["Search for glacier", [search("glacier")]],
  ]),
  ...defineGoals("gitea", "/somchai/travel/issues", [
    ["Search for temple and open the third result", [search("temple"), openResult(3)], hasUrl(/\/issues\/13$/)],
    ["หา Ayutthaya", [search("Ayutthaya")], hasUrl(/q=Ayutthaya(?:&|$)/), hasText("Ayutthaya river")],
    ["Tìm kiếm ceramics", [search("ceramics")], hasUrl(/q=ceramics(?:&|$)/), hasText("Nan museum")],
    ["Go to the Activity tab", [click("Activity")], hasUrl(/\/activity$/)],
  ]),
  ...defineGoals("mediawiki", "/index.php/สถานที่ท่องเที่ยว", [
    ["ค้นหา เรือข้ามฟาก", [search("เรือข้ามฟาก")], hasUrl(/search=เรือข้ามฟาก(?:&|$)/), hasText("แม่น้ำน่าน")],
    ["Tìm kiếm ตู้นอน", [search("ตู้นอน")], hasUrl(/search=ตู้นอน(?:&|$)/), hasText("รถไฟน่าน")],
    ["เข้าไปดูรถไฟขอนแก่น", [click("รถไฟขอนแก่น")], hasUrl(/\/รถไฟขอนแก่น$/)],
    ["Search for ทะเลทราย", [search("ทะเลทราย")]],
  ]),
  ...defineGoals("shaarli", "/", [
    ["Search for trail", [search("trail")], hasUrl(/searchterm=trail(?:&|$)/), hasText("waterfall")],
    ["กด Tag cloud แล้วกด railway", [click("Tag cloud"), click("railway")], hasUrl("searchtags=railway")],
  ]),
  ...defineGoals("tiddlywiki", "/", [
    ["Tìm Phuket", [search("Phuket")], hasText("Phuket railway")],
    ["Search for ceramics", [search("ceramics")], hasText("Nan museum")],
    ["ค้นหา glacier", [search("glacier")]],
  ]),
  ...defineGoals("transmission", "/transmission/web/", [
    ["ค้นหา railway", [search("railway")], hasText("bangkok-railway"), lacksText("bangkok-market")],
  ]),
];
