import { expect, test } from "bun:test";
import { extractProducts } from "../../plugins/browse/products/extract.ts";

const ORIGIN = "http://shop.invalid";
/** The `markup` format begins with a `data` element for structured data, and has absolute URLs. */
const extractFrom = (body) => extractProducts(`<data></data>${body}`, `${ORIGIN}/`, "Test");
const getPriceRows = (products) => products.map(({ name, price, amount }) => [name, price, amount]);
const IMAGE = "<img width=40 height=40 alt=''>";

test.each([
  [
    "a table",
    (rows) =>
      `<table>${rows.map(([name, price]) => `<tr><td>${name}<td>${price}<td><button>Buy</button>`).join("")}</table>`,
  ],
  [
    "a list of links",
    (rows) =>
      `<ul>${rows.map(([name, price]) => `<li><a href="${ORIGIN}/${name}">${name}</a> ${price}`).join("")}</ul>`,
  ],
  [
    "cards without links",
    (rows) =>
      rows
        .map(
          ([name, price]) =>
            `<article><h2>${name}</h2><p class=price>${price}</p><button>Add to cart</button></article>`,
        )
        .join(""),
  ],
  [
    "rows of a grid",
    (rows) =>
      [rows.slice(0, 2), rows.slice(2)]
        .map(
          (row) =>
            `<div>${row.map(([name, price]) => `<a class=tile href="${ORIGIN}/${name}">${IMAGE}<div>${name}</div><div>${price}</div></a>`).join("")}</div>`,
        )
        .join(""),
  ],
])("extracts a listing rendered as %s", (_, renderRows) => {
  const rows = [
    ["Kettle", "€24,90"],
    ["Teapot", "€12,00"],
    ["Mug", "€4,50"],
  ];
  for (const expectedRows of [rows, rows.slice(0, 2)]) {
    expect(
      getPriceRows(extractFrom(`<h1>Kitchen</h1>${renderRows(expectedRows)}`)).map(([name, price]) => [name, price]),
    ).toEqual(expectedRows);
  }
});

test("a search with one result is still a listing", () => {
  expect(
    getPriceRows(extractFrom(`<h1>Results</h1><ul><li><a href=${ORIGIN}/k>${IMAGE}Kettle</a><p>£9.99</p></ul>`)),
  ).toEqual([["Kettle", "£9.99", 9.99]]);
});

test("a detail page returns its main product first, with the current price", () => {
  const relatedItems = ["Filter", "Lid"]
    .map((name) => `<li><a href=${ORIGIN}/${name}>${IMAGE}${name}</a><span class=price>$5.00</span>`)
    .join("");
  const products = extractFrom(`<ul>${relatedItems}</ul><main><h1>Ấm siêu tốc</h1><p>Mã sản phẩm: AM-204</p>
    <p><del>450.000đ</del> <ins>399.000đ</ins></p><p>Phí vận chuyển 30.000đ</p><button>Thêm vào giỏ</button></main>`);
  expect(products[0]).toMatchObject({
    name: "Ấm siêu tốc",
    price: "399.000đ",
    amount: 399_000,
    currency: "VND",
    sku: "AM-204",
    availability: "InStock",
  });
  expect(products.slice(1).map(({ name }) => name)).toEqual(["Filter", "Lid"]);
});

test("an article that mentions prices has no products", () => {
  expect(
    extractFrom(
      `<h1>Rice gets dearer</h1><p>A sack cost $20 last year, and traders now ask $25 in most markets.</p><p>Some expect $30 by June, though the ministry doubts it.</p>`,
    ),
  ).toEqual([]);
});

const getAmountRows = (products) => products.map(({ name, amount }) => [name, amount]);
const createCard = (name, content) =>
  `<div class=c><a href="${ORIGIN}/${encodeURIComponent(name)}">${IMAGE}<h3>${name}</h3></a>${content}</div>`;
const extractWithData = (data, body) =>
  extractProducts(`<data><script>${JSON.stringify(data)}</script></data>${body}`, `${ORIGIN}/`, "Test");
const createProductData = (name, ...prices) => ({
  "@type": "Product",
  name,
  offers: prices.map((price) => ({ price })),
});

test.each([
  ["<p>290k</p><p>Đã bán 12k</p>", 290_000],
  ["<span>290k</span><span>Đã bán 12</span>", 290_000],
  ["<p><del>350k</del> 290k</p>", 290_000],
  ["<p>Giá: 1,2 triệu</p><p>3 triệu lượt xem</p>", 1_200_000],
  ["<p>1tr250</p><p><span>15k</span> <span>sold</span></p>", 1_250_000],
  ["<p><b>1,5 triệu</b><i>đ</i></p>", 1_500_000],
  ["<p>4K</p><p>(12k)</p><p>$499</p>", 499],
  ["<p>Liên hệ</p><p>1.2k</p><p>20k vendidos</p>", null],
  ["<p class=regular-price><span class=price>$30.00</span></p>", 30],
  ["<p><span class=priceold>$30.00</span> <span class=price>$25.00</span></p>", 25],
  ["<p><span>8,71 €</span> <span>(4,36 € / 100 ml)</span></p>", 8.71],
  ["<p><span>12</span><sup>€99</sup></p>", 12.99],
  ["<p><span>12€</span><sup>99</sup></p>", 12.99],
  ["<p>502,20 – 558,00 €</p>", 502.2],
  ["<p>từ 150k - 200k</p>", 150_000],
  ["<p class=price>R 1,299</p>", 1299],
])("a card with %s costs %p", (content, amount) => {
  const products = extractFrom(
    `<h1>Shop</h1><div>${createCard("Tivi 4K", content)}${createCard("Quạt", "<p>5.000đ</p>")}</div>`,
  );
  expect(Object.fromEntries(getAmountRows(products))).toEqual({ "Tivi 4K": amount, Quạt: 5000 });
});

test.each([
  [
    "headings without containers",
    "<main><h1>Rice cooker</h1><p><span data-struck>฿1,590</span> <span>฿990</span></p><h2>Kettle</h2><p><del>฿700</del> ฿450</p></main>",
    { "Rice cooker": 990, Kettle: 450 },
  ],
  [
    "a flat list with a sold-out product",
    "<h1>Menu</h1><h2>Tea</h2><p>Sold out</p><h2>Coffee</h2><p>฿60</p><h2>Cocoa</h2><p>฿55</p>",
    { Tea: null, Coffee: 60, Cocoa: 55 },
  ],
  ["a definition list", "<h1>Menu</h1><dl><dt>Coffee<dd>฿60<dt>Cocoa<dd>฿55</dl>", { Coffee: 60, Cocoa: 55 }],
  [
    "a comparison table",
    "<h1>Plans</h1><table><tr><th></th><th>Large</th><th>Small</th></tr><tr><td>Price</td><td>$20</td><td>$10</td></tr></table>",
    { Large: 20, Small: 10 },
  ],
  [
    "grid rows with one priced card each",
    `<h1>Shop</h1><div>${createCard("Sofa", "Call us")}${createCard("Lamp", "$20")}</div><div>${createCard("Desk", "$90")}${createCard("Bed", "Call us")}</div>`,
    { Sofa: null, Lamp: 20, Desk: 90, Bed: null },
  ],
  [
    "a sold-out product above a recommendation",
    "<h1>Sofa</h1><p>Sold out</p><section><h2>You may also like</h2><div><b>Lamp</b> <span class=price>$20</span></div></section>",
    { Sofa: null },
  ],
  [
    "sections of equal rank",
    "<section><h1>Sofa</h1><p>$900</p></section><section><h2>Lamp</h2><p>$450</p></section>",
    { Sofa: 900, Lamp: 450 },
  ],
  ["a price on request", "<h1>Sofa</h1><p>Contact us for price</p><h2>Lamp</h2><p>$20</p>", { Sofa: null, Lamp: 20 }],
  [
    "a sold-out product beside an aside",
    "<div><h1>Sofa</h1><p>สินค้าหมด</p></div><aside><h2>Lamp</h2><p class=price>฿450</p></aside>",
    { Sofa: null },
  ],
  [
    "links without containers",
    `<h1>Menu</h1><div><a href=${ORIGIN}/a>Rice</a><b>$5</b><a href=${ORIGIN}/b>Cake</a><b>Sold out</b><a href=${ORIGIN}/c>Soup</a><b>$6</b></div>`,
    { Rice: 5, Cake: null, Soup: 6 },
  ],
  ["prices without elements", "<h1>Menu</h1><div><h3>Rice</h3>$5<h3>Soup</h3>$6</div>", { Rice: 5, Soup: 6 }],
  [
    "one line for each product",
    "<h1>Shop</h1><ul><li>Áo thun - 290k<li>Tủ lạnh 5,5 triệu</ul>",
    { "Áo thun": 290_000, "Tủ lạnh": 5_500_000 },
  ],
  [
    "a name with a price label",
    "<h1>Menu</h1><h2>Rice</h2><p>$9</p><h2>Sale bag</h2><p>$5</p><h2>Soup</h2><p>$6</p>",
    { Rice: 9, "Sale bag": 5, Soup: 6 },
  ],
  ["a subtitle", "<h1>Sofa</h1><h2>Three seats</h2><p>$900</p><button>Add to cart</button>", { Sofa: 900 }],
])("no product takes its neighbour's price: %s", (_, body, expected) => {
  expect(Object.fromEntries(getAmountRows(extractFrom(body)))).toEqual(expected);
});

test("structured data of a neighbour whose name is a prefix of the title is not the main product's", () => {
  const products = extractWithData(
    [createProductData("Phone 15", 700), createProductData("Case", 9)],
    `<h1>Phone 15 Pro</h1><p class=price>$999</p><div>${createCard("Phone 15", "$700")}${createCard("Case", "$9")}</div>`,
  );
  expect(getAmountRows(products)).toEqual([
    ["Phone 15 Pro", 999],
    ["Phone 15", 700],
    ["Case", 9],
  ]);
});

test.each([
  ["omits the tax", [20], "<p class=price>$24.00</p>", 24],
  ["is in cents", [2400], "<p class=price>$24.00</p>", 24],
  [
    "lists another variant first",
    [18, 24],
    "<p>$24.00</p><p>Other sizes, such as the small one, start at $18.00</p>",
    24,
  ],
  ["has the price before a reduction", [30], "<p>Was $30.00</p><p>$24.00</p>", 24],
  ["has a price of an unknown format", [24], "<p>24 credits</p><p class=price>$3.00</p>", 24],
  ["has the only price", [24], "<p>Shipping $5.00</p>", 24],
])("the displayed price is returned when structured data %s", (_, prices, body, amount) => {
  expect(extractWithData(createProductData("Lamp", ...prices), `<h1>Lamp</h1>${body}`)[0].amount).toBe(amount);
});

test.each([
  ["<div class=price><span>£24.00 inc VAT</span> <span>£20.00 ex VAT</span></div>", 24],
  ["<div class=price><p>De: R$ 199,90</p><p>Por: R$ 149,90</p><p>ou 10x de R$ 14,99</p></div>", 149.9],
  ["<div class=price><span>$60.00</span><span>$40.00 off</span></div>", 60],
  ["<div class=price>39<sup>-</sup></div>", 39],
  ["<p>Price: 1,250</p>", 1250],
  ["<table><tr><td>ราคา</td><td>1,290</td></tr></table>", 1290],
  ["<p>\u200f99.90\u00a0\u200f₪</p>", 99.9],
  ["<p>฿180/kg</p>", 180],
  ["<p>$20</p><h2>Gift wrap</h2><p>Add gift wrap for $3 at checkout</p>", 20],
])("a detail page with %s has the price %d", (offer, amount) => {
  expect(getAmountRows(extractFrom(`<h1>Mug</h1>${offer}<button>Add to cart</button>`))).toEqual([["Mug", amount]]);
});

test("quantities in shorthand are not prices", () => {
  expect(extractFrom("<h1>Gạo</h1><p>Xuất khẩu đạt 5 triệu tấn, dân số 100 triệu.</p><p>Video có 290k</p>")).toEqual(
    [],
  );
});
