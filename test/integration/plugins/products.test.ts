import { expect, test } from "bun:test";
import { createSharedFixture } from "../../support/bridge.ts";

const { bridge, site, openPage } = await createSharedFixture();
const tab = await openPage("<h1>Shop</h1>");
let pageCount = 0;

async function callExtractTool(body) {
  const path = `/listing${++pageCount}`;
  site.routes[path] = body;
  await tab.go(site.url + path);
  return bridge.call("jev_extract_products", { session_id: tab.session_id });
}
const extractFrom = async (body) => (await callExtractTool(body)).products;
const createJsonLd = (data) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`;
const getPriceRows = (products) => products.map(({ name, price, amount }) => [name, price, amount]);
const IMAGE = "<img width=40 height=40 alt=''>";

test.each([
  [
    "RDFa",
    `<div vocab="https://schema.org/" typeof=Product><h1 property=name>Bench</h1><p property=offers typeof=Offer><meta property=price content=95></div>`,
  ],
  [
    "a microdata price that contains its currency",
    `<div itemscope itemtype="https://schema.org/Product"><h1 itemprop=name>Bench</h1><p hidden itemprop=price><span itemprop=priceCurrency content=EUR>€</span>95</div>`,
  ],
  ["Open Graph tags with a name attribute", `<meta name="og:price:amount" content=95><h1>Bench</h1>`],
])("reads the price from %s", async (_, body) => {
  expect(await extractFrom(body)).toMatchObject([{ name: "Bench", amount: 95 }]);
});

test("a listing returns each card's name, current price, rating, availability and absolute URL", async () => {
  const createCard = (id, name, prices, extra = "") =>
    `<div class=c><a href="../p/${id}?from=list">${IMAGE}<h3>${name}</h3></a>${prices}${extra}<button>Add to cart</button></div>`;
  const products =
    await extractFrom(`<header><p>Free shipping over ฿999</p><a href=/cart>Cart ฿0</a></header><h1>หูฟัง</h1>
    <aside><label><input type=checkbox>Under ฿500</label><label><input type=checkbox>฿500 – ฿1,000</label></aside>
    <style>.x{text-decoration:line-through}</style><div>
    ${createCard(1, "หูฟังไร้สาย A1", "<s>฿1,990</s> <b>฿1,290</b>", "<span aria-label='4.5 out of 5'>★★★★</span><p>ขายแล้ว 2,000 ชิ้น</p>")}
    ${createCard(2, "Tai nghe 2024", "<span>1.290.000₫</span> <span class=x>990.000₫</span>", "<p>Hết hàng</p>")}
    ${createCard(3, "Split cents", "<div><span>$</span><span>12</span><sup>99</sup></div>", "<p>Save $3.00</p>")}
    ${createCard(4, "Gone", "", "<p>Sold out</p>")}</div>`);
  expect(getPriceRows(products)).toEqual([
    ["หูฟังไร้สาย A1", "฿1,290", 1290],
    ["Tai nghe 2024", "1.290.000₫", 1_290_000],
    ["Split cents", "$12.99", 12.99],
    ["Gone", null, null],
  ]);
  expect(products[0]).toMatchObject({
    url: `${site.url}/p/1?from=list`,
    rating: "4.5",
    currency: "THB",
    sku: null,
    availability: null,
  });
  expect(products.map(({ availability }) => availability)).toEqual([null, "OutOfStock", null, "OutOfStock"]);
});

test("structured data takes precedence, unless its price is struck out on the page", async () => {
  const createProductData = (price) =>
    createJsonLd({
      "@graph": [
        {
          "@type": "Product",
          name: "Lamp",
          sku: 77123,
          aggregateRating: { ratingValue: 4.2 },
          offers: { price, priceCurrency: "USD", availability: "https://schema.org/OutOfStock" },
        },
      ],
    });
  const body = "<h1>Lamp</h1><p><s>$30.00</s> $25.00</p><p>Bulb: $3.00</p>";
  for (const price of ["25.00", "30.00"]) {
    expect((await extractFrom(createProductData(price) + body))[0]).toMatchObject({
      price: "$25.00",
      amount: 25,
      sku: "77123",
      rating: "4.2",
      availability: "OutOfStock",
    });
  }
  const microdata = `<div itemscope itemtype=https://schema.org/Product><h1 itemprop=name>Desk</h1><meta itemprop=sku content=D-1>
    <p itemprop=offers itemscope><span itemprop=price content=1299.5>1.299,50</span><meta itemprop=priceCurrency content=EUR></p></div>`;
  expect((await extractFrom(microdata))[0]).toMatchObject({
    name: "Desk",
    amount: 1299.5,
    currency: "EUR",
    sku: "D-1",
  });
});

test("a long listing is truncated, and jev_read returns the remainder", async () => {
  const firstPage = await callExtractTool(
    `<ul>${Array.from({ length: 300 }, (_, index) => `<li><a href=/p/${index}>Product ${index}</a> ฿${index + 1}`).join("")}</ul>`,
  );
  expect(firstPage.bytes).toBeLessThan(10_240);
  const secondPage = await tab.read({ cursor: firstPage.cursor, max_bytes: 200_000 });
  expect([...firstPage.products, ...secondPage.products].map(({ amount }) => amount)).toEqual(
    Array.from({ length: 300 }, (_, index) => index + 1),
  );
});
