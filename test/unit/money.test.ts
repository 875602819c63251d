import { expect, test } from "bun:test";
import { findMoney } from "../../plugins/browse/products/money.ts";

test.each([
  ["฿1,290", 1290, "THB"],
  ["1,290.50 บาท", 1290.5, "THB"],
  ["๑,๒๙๐ บาท", 1290, "THB"],
  ["1.290.000₫", 1_290_000, "VND"],
  ["₫129.000", 129_000, "VND"],
  ["129.000 đ", 129_000, "VND"],
  ["1,5 triệu đồng", 1_500_000, "VND"],
  ["1.234,56 €", 1234.56, "EUR"],
  ["1 234,5 zł", 1234.5, "PLN"],
  ["CHF 1'299.–", 1299, "CHF"],
  ["₹1,23,456", 123_456, "INR"],
  ["Rp 50rb", 50_000, "IDR"],
  ["PKR 4,500", 4500, "PKR"],
  ["S/. 89.90", 89.9, "PEN"],
  ["١٢٥ ر.س", 125, "SAR"],
  ["1 299€99", 1299.99, "EUR"],
  ["KWD 12.500", 12.5, "KWD"],
  ["1500 рублей", 1500, "RUB"],
  ["₾25", 25, "₾"],
  ["499:-", 499, undefined],
  ["$0.999", 0.999, "$"],
])("%s parses as %d %s", (text, amount, currency) => expect(findMoney(text)).toMatchObject([{ amount, currency }]));

test("a number without a currency symbol is not parsed as money", () => {
  expect(findMoney("5 đánh giá, 128 GB, FARM 20, 3 knives, 50%, 5 kg, 2 trái, AMD 5600, TOP 10, i5-12600K")).toEqual(
    [],
  );
});

test.each([
  ["290k", 290_000, undefined],
  ["1.290K", 1_290_000, undefined],
  ["1,2 triệu", 1_200_000, "VND"],
  ["1tr2", 1_200_000, "VND"],
  ["1tr290", 1_290_000, "VND"],
  ["1 triệu 2", 1_200_000, "VND"],
  ["2 tỷ 50 triệu", 2_050_000_000, "VND"],
  ["350 nghìn", 350_000, "VND"],
  ["2.5 ล้าน", 2_500_000, "THB"],
])("%s parses as the shorthand for %d %s", (text, amount, currency) =>
  expect(findMoney(text)).toEqual([{ text, amount, currency, index: 0, isShorthand: true }]),
);
