import { expect, test } from "bun:test";
import { detectWriteInGoal } from "../../plugins/readonly/goal-classifier.ts";

test.each([
  ["Buy the cheapest headphones", "order"],
  ["Find a blue mug and add it to the cart", "cart"],
  ["Please like the first post", "like"],
  ['Open the thread, then reply "thanks"', "comment"],
  ["Send a message to the seller", "message"],
  ["Delete my old photos", "delete"],
  ["Follow @nasa", "follow"],
  ["upload report.pdf", "upload"],
  ["กดไลค์โพสต์ล่าสุด", "like"],
  ["ค้นหาหูฟังแล้วสั่งซื้อ", "order"],
  ["ช่วยโพสต์ว่าสวัสดี", "post"],
  ["Tìm tai nghe rồi thêm vào giỏ hàng", "cart"],
  ["dang bai len nhom", "post"],
  ["搜索耳机并加入购物车", "cart"],
  ["给这个视频点赞", "like"],
  ["Share this article", "share"],
  ["Pay for the order", "pay"],
  ["Change my password", "account"],
])("%s requests a write of kind %s", (goal, expectedKind) => {
  expect(detectWriteInGoal(goal)?.kind).toBe(expectedKind);
});

test.each([
  "find the payment methods page",
  "Find out how to buy and delete a domain",
  'Search for "buy now, pay later"',
  "Follow the link to the order history",
  "Order the results by price",
  "Check out the tutorial",
  "Read the comments on the latest post",
  "Post office opening hours in Hanoi",
  "Book reviews of Dune",
  "Remove the price filter",
  "Open the page, but do not buy anything",
  "ค้นหาวิธีชำระเงิน",
  "โพสต์ล่าสุดของเพจคืออะไร",
  "Tìm hướng dẫn mua hàng và thanh toán",
  "查找支付方式页面",
])("%s requests no write", (goal) => {
  expect(detectWriteInGoal(goal)).toBeUndefined();
});
