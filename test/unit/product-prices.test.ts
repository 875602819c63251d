/** Model-written detail pages in the markup of common shop platforms, and variants of structured data. */
import { expect, test } from "bun:test";
import { extractProducts } from "../../plugins/browse/products/extract.ts";

const ORIGIN = "http://shop.invalid";
const NAME = "Oak garden bench";
const HEADER = `<header><a href="${ORIGIN}/cart">Cart <span class=amount>0,00 €</span></a><p>Free delivery over €50</p></header>`;
const NEIGHBOURS = `<div>${["Pine stool", "Teak table", "Ash shelf"].map((name, index) => `<div><a href="${ORIGIN}/p${index}"><img alt="${name}"></a><a href="${ORIGIN}/p${index}">${name}</a><span class=price>€${index + 7}.00</span></div>`).join("")}</div>`;
const createFiller = (count) => `<ul>${"<li><span>Lorem</span></li>".repeat(count)}</ul>`;
const createJsonLd = (json) =>
  `<script type="application/ld+json">${typeof json === "string" ? json : JSON.stringify(json)}</script>`;
const createProduct = (offers) => ({ "@type": "Product", name: NAME, offers });

function extractAmount(body, data = "", beforeTitle = "") {
  const markup = `<data>${data}</data>${HEADER}<div>${beforeTitle}<h1 data-size=32>${NAME}</h1>${body}</div>${NEIGHBOURS}`;
  const [product] = extractProducts(markup, `${ORIGIN}/bench`, `${NAME} | Shop`);
  return product?.name === NAME ? product.amount : `The first product is ${product?.name}`;
}

test.each([
  [
    "WooCommerce",
    `<p class=price><del><bdi><span>€</span>120.00</bdi></del><span>Original price was: €120.00.</span><ins><bdi><span>€</span>95.00</bdi></ins><span>Current price is: €95.00.</span></p>`,
    95,
  ],
  [
    "Shopify",
    `<div class=price><div class=price__regular><span>Regular price</span><span class="price-item price-item--regular">$95.00 USD</span></div><div class=price__sale><span>Regular price</span><s class=price-item>$120.00 USD</s><span>Sale price</span><span class="price-item price-item--sale">$95.00 USD</span></div></div><p>4 interest-free payments of <b>$23.75</b></p>`,
    95,
  ],
  [
    "Magento",
    `<div class=price-box><p class=old-price><span>Precio habitual:</span><span class=price>120,00 €</span></p><p class=special-price><span>Oferta</span><span class=price>95,00 €</span></p></div>`,
    95,
  ],
  [
    "PrestaShop",
    `<p class=our_price_display><span id=our_price_display>95,00 €</span> TTC</p><p id=reduction_amount><span>-25,00 €</span></p><p id=old_price><span id=old_price_display>120,00 €</span></p><p class=price-ecotax>Dont <span>1,50 €</span> pour l'écotaxe</p>`,
    95,
  ],
  [
    "OpenCart",
    `<ul><li>Brand: Oak</li><li>Reward Points: 100</li></ul><ul><li><span data-struck>$122.00</span></li><li><h2 data-size=24>$98.00</h2></li><li>Ex Tax: $80.00</li><li>10 or more $88.00</li></ul><button>Add to Cart</button>`,
    98,
  ],
  [
    "Shopware",
    `<div class=product--price><span class=price--content>9,90 € *</span></div><div class="product--price price--unit"><span>Inhalt:</span> 0.75 Liter (13,20 € * / 1 Liter)</div><p>zzgl. 4,90 € Versand</p>`,
    9.9,
  ],
  [
    "VTEX",
    `<p class=descricao-preco><em class=valor-de>De: <strong class=skuListPrice>R$ 1.299,00</strong></em><em class=valor-por>Por: <strong class=skuBestPrice>R$ 999,00</strong></em><em class=valor-dividido>ou <span>10x</span> de <strong class=skuBestInstallmentValue>R$ 99,90</strong></em></p>`,
    999,
  ],
  [
    "an instalment in a larger font",
    `<div class=price><span>12 x</span> <b data-size=24>R$ 83,25</b></div><div class=price>R$ 999,00 à vista</div>`,
    999,
  ],
  [
    "a monthly rate",
    `<div class=price><b data-size=24>29,90 €</b><span>/Monat</span></div><div class=price><b>699,00 €</b></div>`,
    699,
  ],
  [
    "a Haravan range",
    `<div class=product-price><span class=pro-price>290,000₫ - 350,000₫</span></div><p>Giảm 20.000₫ cho đơn từ 500.000₫</p>`,
    290_000,
  ],
  [
    "a Thai shop",
    `<div><span>ราคาปกติ</span> <span>1,590 บาท</span></div><div><span>ราคาพิเศษ</span> <span>1,290 บาท</span></div><div>ค่าส่ง 50 บาท</div>`,
    1290,
  ],
  [
    "a Turkish shop",
    `<div class=fiyat><span>1.249,90 TL</span></div><div>Aylık <span>138,88 TL</span> x 9 taksit</div>`,
    1249.9,
  ],
  ["a label before a line break", `${createFiller(25)}<p>Cena:<br><strong>54,50 €</strong></p>`, 54.5],
  [
    "a price far below, beside the button",
    `${createFiller(150)}<div><span>CHF 19.50</span><button aria-label="add to cart"></button></div>`,
    19.5,
  ],
  [
    "a price block with links",
    `<div><div><span>Price:</span><span>GBP 1.99</span><a href="${ORIGIN}/watch">Add to Watchlist</a><a href="${ORIGIN}/pay"><img alt=Visa></a></div><div><span>Postage:</span><span>GBP 8.75</span></div></div>`,
    1.99,
  ],
  [
    "a unit price per area",
    `<div class=price><span>24,90 €</span> / m²</div><div class=price><span>54,78 €</span> / paquet</div>`,
    24.9,
  ],
  ["a sold-out product", "<p>Sold out</p>", null],
  ["a product on request", `<p>Call for price</p><p>Delivery from €9.90</p>`, null],
  [
    "a product with a button and no price",
    `<p>${"Solid oak. ".repeat(9)}</p><button>Add to cart</button>${createFiller(20)}`,
    null,
  ],
])("the price in the markup of %s", (_, body, expected) => {
  expect(extractAmount(body)).toBe(expected);
});

test.each([
  [
    "an offer by reference",
    createJsonLd({ "@graph": [createProduct({ "@id": "#o" }), { "@id": "#o", "@type": "Offer", price: 95 }] }),
  ],
  ["an offer that contains its product", createJsonLd({ "@type": "Offer", price: "95", itemOffered: createProduct() })],
  ["a value object", createJsonLd(createProduct({ price: { "@value": "95.00" } }))],
  ["a price specification by index", createJsonLd(createProduct({ priceSpecification: { 0: { price: "95.00" } } }))],
  [
    "a unit price specification",
    createJsonLd(
      createProduct({
        priceSpecification: [{ price: 19, referenceQuantity: { value: 100, unitCode: "GRM" } }, { price: 95 }],
      }),
    ),
  ],
  ["a range", createJsonLd(createProduct({ "@type": "AggregateOffer", lowPrice: "95,00", highPrice: "120,00" }))],
  ["a zero price beside a range", createJsonLd(createProduct({ price: "0.00", lowPrice: 95 }))],
  [
    "prefixed and lower-case keys",
    createJsonLd({ "@type": "schema:Product", "schema:name": NAME, "schema:offers": { lowprice: 95 } }),
  ],
  ["another type with an offer", createJsonLd({ ...createProduct({ price: 95 }), "@type": "SoftwareApplication" })],
  ["two objects in one script", createJsonLd(`{"@type":"WebSite"}\n${JSON.stringify(createProduct({ price: 95 }))}`)],
  ["escaped quotes", createJsonLd(JSON.stringify(createProduct({ price: 95 })).replaceAll('"', "&quot;"))],
  ["a used offer first", createJsonLd(createProduct([{ price: 40, itemCondition: "UsedCondition" }, { price: 95 }]))],
  ["og:product:price:amount", '<meta property="og:product:price:amount" content="95,00">'],
  [
    "a Twitter card",
    '<meta name="twitter:label1" content="Price"><meta name="twitter:data1" content="$95.00 USD"><meta property="og:type" content="product">',
  ],
  [
    "microdata in a field",
    `<div itemscope itemtype="http://schema.org/Product"><div itemprop=name>${NAME}</div><div itemprop=price value=95></div></div>`,
  ],
])("the price in %s", (_, data) => {
  expect(extractAmount("<p>Solid oak.</p>", data)).toBe(95);
});

test.each([
  ["is in cents", 9500, "<p>€95.00</p>"],
  ["lacks the separator of raised cents", 9599, "<p>€95<sup>99</sup></p>", 95.99],
  ["excludes tax", 79.17, "<p class=price>€95.00</p><p><span>€79.17</span> excl. VAT</p>"],
])("the visible price is used if the structured one %s", (_, price, body, expected = 95) => {
  expect(extractAmount(body, createJsonLd(createProduct({ price })))).toBe(expected);
});
