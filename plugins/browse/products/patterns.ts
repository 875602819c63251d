/** Multilingual text and markup patterns of e-commerce pages. */
import { createContainsPattern, joinAlternatives } from "../../../src/text/index.ts";

export const OUT_OF_STOCK_PATTERN = createContainsPattern(
  "out of stock|sold ?out|(?:currently|temporarily) unavailable|no longer available|not available$|discontinued",
  "สินค้าหมด|หมดสต็อก|หมดชั่วคราว|ไม่มีสินค้า|^หมด(?:แล้ว)?$",
  "hết hàng|ngừng (?:kinh doanh|bán)|cháy hàng",
  "缺货|缺貨|无货|售罄|售完|已下架|在庫切れ|売り切れ|품절|판매 ?종료",
  "ausverkauft|nicht (?:mehr )?(?:verfügbar|lieferbar|vorrätig|auf lager)|indisponible|rupture de stock|épuisé|non (?:è )?disponibile|esaurito|agotado|no disponible|sin stock|esgotado|indisponível",
  "uitverkocht|niet (?:op voorraad|leverbaar)|niedostępny|brak w magazynie|vyprodáno|vypredané|nedostupn\\p{L}+|slutsåld|loppuunmyyty|tükendi|stokta yok|stok habis|нет в наличии|немає в наявності|изчерпан|אזל",
);

export const IN_STOCK_PATTERN = createContainsPattern(
  "in stock|\\d+ (?:left|available)|available (?:now|online|for delivery)|ready to ship",
  "มีสินค้า|พร้อมส่ง|còn hàng|sẵn hàng|有货|现货|現貨|在庫あり",
  "auf lager|lieferbar|en stock|disponibile|disponibilità immediata|disponible|em estoque|disponível|op voorraad|dostępny|skladem|na sklade|i lager|varastossa|stokta|в наличии|в наявності|в наличност|במלאי",
);

export const BUY_LABEL_PATTERN = createContainsPattern(
  "add to (?:\\p{L}+ )?(?:cart|bag|basket|trolley)|buy(?: it)?(?: now)?|order now|pre-?order",
  "ตะกร้า|รถเข็น|ซื้อเลย|สั่งซื้อ|vào giỏ|mua ngay|chọn mua|đặt hàng|加入购物[车袋]|加入購物車|购买|購買|結帳|カートに|購入|구매|장바구니",
  "in den (?:warenkorb|einkaufswagen)|kaufen|au panier|acheter|al carrello|acquista|(?:al|a la) (?:carrito|carro|cesta|bolsa)|comprar|ao carrinho|in winkel\\p{L}+|bestellen|do koszyka|do košík[ua]|koupit|köp|ostoskoriin|ostukorvi|grozā|krepšelį|košaricu|kosárba|în coș|sepete ekle|beli|в корзину|kupi|kúpiť|osta|pirkt|купить|купи|купити|לסל|קנה",
);
export const BUY_MARKUP =
  /add-?_?(?:to-?_?)?(?:cart|bag|basket|trolley)|(?:buy|cart|purchase)-?_?(?:now|btn|button)|btn-?_?(?:buy|cart|purchase)/i;

const SKU_LABELS = joinAlternatives(
  "sku|asin|(?:item|product|article|part|catalog(?:ue)?|style|stock|model|post(?:ing)?|listing) ?(?:number|no|code|id|#)|art(?:ikel)?[.-]* ?(?:nr|no|nummer)|bestellnummer|r[eé]f(?:[eé]rence|erencia|erência)?|code",
  "รหัสสินค้า|mã (?:sản phẩm|sp|hàng)|商品(?:编号|編號|番号|コード|货号)|货号|貨號|品番|상품 ?(?:번호|코드)",
  'c[oó]d(?:igo|ice)?(?: (?:do|del|de) produ[ct]+o| articolo| prodotto)?|k[oó]d(?: produktu| tovaru| zboží)?|nr ref|tootekood|tuotenumero|artikuls|šifra|cikkszám|ürün kodu|артикул|код(?: товара| на продукта)?|מק["״]ט',
);
export const SKU_PATTERN = new RegExp(
  `${SKU_LABELS}[ .:：#|]{1,6}((?=[a-z./_-]{0,20}\\d)[a-z\\d][\\w./-]{1,38}[a-z\\d])(?![\\w%])`,
  "giu",
);
/** These labels can also precede a manufacturer's part number. */
export const AMBIGUOUS_SKU_LABEL = /^(?:r[eé]f|(?:c[oó]d(?:e|igo|ice)?|k[oó]d)[ .:#|]+\w*\d|model|part|style)/i;
export const NON_SKU_PREFIX = /(?:promo|coupon|discount|voucher|zip|post(?:al)?|use|with|area|tax|bar) ?$/i;

/** An amount that follows these words is the price before a reduction. */
export const PREVIOUS_PRICE_LABEL = createContainsPattern(
  "was|rrp|msrp|(?:list|regular|retail|old|normal|market) price|original(?:ly| price)?|compare at|m\\.?r\\.?p",
  "ปกติ|ราคาเต็ม|ราคาเดิม|giá (?:gốc|cũ|niêm yết|thị trường)|原[价價]|市[价價]|定[价價]|建議售價|通常価格|정가|소비자가",
  "uvp|statt|bisher|prix conseillé|au lieu de|prezzo (?:consigliato|di listino)|anziché|antes|adviesprijs|běžná cena|старая цена",
);

/** An amount adjacent to these words is not the product's price. */
export const NON_PRICE_LABEL = createContainsPattern(
  "save|under|below|up to|points?|deposit|saving|off|shipping|delivery|postage|over|above|per month|/ ?mo(?:nth)?|instal+ments?|coupon|voucher|cashback|discount|orders?|used|total",
  "ส่วนลด|ลด(?!เหลือ)|ประหยัด|ค่า(?:จัด)?ส่ง|ส่งฟรี|ผ่อน|ครบ|giảm|ship|tặng|tiết kiệm|phí|vận chuyển|trả góp|运费|運費|免運|省|每期|月付|回饋|滿|满|送料|배송비|적립|쿠폰",
  "versand\\p{L}*|lieferung|sparen|livraison|économisez|spedizione|risparmi|envío|cuotas|ahorra|frete|economize|\\d+ ?x(?: de)?|dostawa|doprava|доставка|скидка",
);

export const BARE_PRICE_PREFIX =
  /^(?:price|ราคา|giá(?: bán)?|[价價]格|preis|prix|precio|prezzo|preço|harga|цена) ?[:：]? ?/iu;

export const PRICE_LABEL = createContainsPattern(
  "price|now|only|sale",
  "ราคา|เหลือ|(?<!đánh )giá|chỉ|特[价價]|售[价價]|[现現][价價]|[价價]格|優惠價|판매가",
  "preis|prix|precio|prezzo|preço|prijs|pris|cena|cijena|hind|hinta|fiyat|harga|цена|מחיר",
);

/** The lower of two adjacent amounts may be the same price without tax. */
export const TAX_EXCLUDED_LABEL = createContainsPattern(
  "ex(?:cl?|cluding)?\\.? (?:vat|gst|tax|btw|moms)|before tax|netto|ht|bez (?:dph|ddv|pdv|vat)|(?:sin|senza|sem) iva|\\+ ?(?:vat|iva|kdv)|без ндс",
  "ไม่รวม(?: ?vat|ภาษี)|chưa (?:bao gồm )?vat|税抜|税別|未稅",
);

/** The product has no public price. */
export const PRICE_ON_REQUEST_PATTERN = createContainsPattern(
  "(?:contact|call|ask|log ?in|sign in)(?: us)? for (?:a |the )?(?:pric(?:e|ing)|quote)|price on (?:request|application)|auf anfrage|sur demande",
  "สอบถามราคา|ติดต่อสอบถาม|giá:? liên hệ|^liên hệ$|面议",
);

/** The text after a price for a unit of measure: "/ 100 ml", "per kg". */
export const UNIT_SUFFIX =
  /^\s*(?:\/|per|pro|je)\s*[\d.,]*\s*(?:[km]?g|[mc]?l|lit(?:er|re)|(?:fl\.? ?)?oz|ounce|lb|count)(?!\p{L})/iu;

/** The text before and after one payment of several: "12 x", "/ month". */
export const INSTALMENT_PREFIX = /(?<![\d.,])(?:[2-9]|[1-4]\d) ?[x×](?: de| sem juros de)? ?$/i;
export const INSTALMENT_SUFFIX =
  /^\s*(?:(?:\/|per|pro|par|al|por|a) ?(?:mo(?:nth|nat|is)?|mes[ei]?|mês|maand|mies|měs|mån|мес|เดือน|tháng|bulan|月|월)(?!\p{sc=Latin})|mtl\.|[x×] ?\d+ \p{L}{3})/iu;

/** A shorthand amount beside these words is a count: "2k sold". */
export const COUNT_LABEL = createContainsPattern(
  "sold|reviews?|ratings?|likes?|views?|followers?|comments?|shares?|members?|downloads?|resolution|gold",
  "ขายแล้ว|ขายได้|รีวิว|ผู้ติดตาม|ถูกใจ|ครั้ง|ชิ้น|đã bán|đánh giá|lượt|theo dõi|thích|vàng|terjual|ulasan|已售|[销銷]量|月[销銷]|评[价论]",
);

/** The heading, and the markup, of a section that presents other products. */
export const RELATED_HEADING = createContainsPattern(
  "related|similar|recommend\\p{L}*|(?:may|might|customers|people) also|also (?:bought|viewed|like)|bought together|recently viewed|best ?sellers",
  "ที่เกี่ยวข้อง|สินค้า(?:ที่คล้าย|ใกล้เคียง|แนะนำ)|อาจ(?:จะ)?(?:ชอบ|สนใจ)|liên quan|tương tự|cùng loại|mua kèm|đã xem|相[关關]商品|猜你喜|関連商品|おすすめ|추천 ?상품",
  "ähnliche|kauften auch|similaires|aimerez aussi|correlati|simili|relacionados|similares|podobn[eé]|похожие",
);
export const RELATED_MARKUP =
  /(?:^| )(?:related|similar|recommend\w*|up ?sells?|cross ?sells?|recently|mini ?cart)(?: |$)/;

export const CART_PATTERN = /cart|basket|checkout|warenkorb|panier|carrello|carrito|carrinho|koszyk|kosik|gio-hang/i;

export const PRICE_MARKUP =
  /price|prix|preis|precio|prezzo|preco|prijs|cena|fiyat|harga|amount|money|(?:^| )(?:pris|gia|cost)(?: |$)/;
export const PREVIOUS_PRICE_MARKUP =
  /(?:^| )(?:price)?(?:old|was|strike\w*|list|regular|original|before|previous|compare|rrp|msrp|mrp|crossed|through|org|market|retail)(?:price)?(?: |$)/;
export const NON_PRICE_MARKUP =
  /(?:^| )(?:shipping|delivery|sav(?:e|ings?)|instal+ments?|monthly|unit|coupon|mini ?cart|total|filters?|facets?)(?: |$)/;
export const CURRENT_PRICE_MARKUP =
  /(?:^| )(?:sale|special|current|now|final|our ?price|offer|actual|new|deal ?price|selling|main)(?: |$)/;

export const RATING_PATTERN =
  /(?<![\d.,])([0-5](?:[.,]\d{1,2})?) ?(?:\/ ?5(?!\d)|out of 5|of 5|von 5|sur 5|su 5|de 5|trên 5|จาก 5|stars?|sao|ดาว|[★⭐星])|(?:[★⭐]|rat(?:ed|ing):?|คะแนน) ?([0-5](?:[.,]\d{1,2})?)(?![\d%])/i;
