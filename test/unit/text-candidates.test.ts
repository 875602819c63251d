import { expect, test } from "bun:test";
import { collectTextCandidates } from "../../plugins/jev/text-candidates.ts";

test.each([
  ["How much does a stainless kettle cost?", "stainless kettle"],
  ["I want the cheapest wireless mouse", "wireless mouse"],
  ["Are there any vegan recipes with lentils", "lentils"],
  ["อยากรู้ราคาหูฟังไร้สายที่ถูกที่สุด", "หูฟังไร้สาย"],
  ["Tôi muốn xem nồi cơm điện rẻ nhất", "nồi cơm điện"],
])("the goal %j offers the span %j", (goal, expectedText) => {
  const candidates = collectTextCandidates({ goal, values: {}, page: { text: "" } });
  expect(candidates.map(({ text }) => text)).toContain(expectedText);
});

/** Model-written goals, each with the texts that a search field should receive. */
test.each([
  ["What is the weight of the cast iron skillet?", "cast iron skillet"],
  ["Which laptops with 32 GB of memory are in stock?", "laptops|laptops with 32 GB"],
  ["Compare the prices of two air purifiers", "air purifiers"],
  ["Tell me when the next ferry to Koh Tao leaves", "Koh Tao"],
  ["Summarize the latest article about coral bleaching", "coral bleaching"],
  ["I need reviews of the Sony WH-1000XM5", "Sony WH-1000XM5"],
  ["Check whether noise cancelling earbuds are on sale", "noise cancelling earbuds"],
  ["Who wrote Pride and Prejudice?", "Pride and Prejudice"],
  ["List three gluten-free bread recipes", "gluten-free bread|gluten-free bread recipes"],
  ["Get the opening hours of the maritime museum", "maritime museum"],
  ["How do I reset a forgotten password?", "forgotten password|reset a forgotten password"],
  ["Locate the documentation for asyncio.gather", "asyncio.gather"],
  ["Is there a vegetarian restaurant near Chiang Mai old town?", "vegetarian restaurant"],
  ["Collect the titles of posts mentioning electric scooters", "electric scooters"],
  ["กาแฟดริปถุงละเท่าไหร่", "กาแฟดริป"],
  ["ช่วยสรุปข่าวน้ำท่วมเชียงใหม่ให้หน่อย", "ข่าวน้ำท่วมเชียงใหม่|น้ำท่วมเชียงใหม่"],
  ["เปรียบเทียบราคาเครื่องฟอกอากาศสามรุ่น", "เครื่องฟอกอากาศ"],
  ["มีรองเท้าวิ่งผู้หญิงลดราคาไหม", "รองเท้าวิ่งผู้หญิง|รองเท้าวิ่ง"],
  ["รีวิวของหม้อทอดไร้น้ำมันเป็นยังไงบ้าง", "หม้อทอดไร้น้ำมัน"],
  ["เช็กว่า iPhone 17 ยังมีของอยู่หรือเปล่า", "iPhone 17"],
  ["หาชาไทยราคาไม่เกิน 200 บาท", "ชาไทย"],
  ["Máy lọc không khí giá bao nhiêu?", "Máy lọc không khí"],
  ["So sánh giá ba mẫu tai nghe bluetooth", "tai nghe bluetooth"],
  ["Tóm tắt tin mới nhất về giá vàng", "giá vàng"],
  ["Có khách sạn nào ở Đà Lạt còn phòng không?", "Đà Lạt|khách sạn"],
  ["Cho tôi biết đánh giá của bàn phím cơ", "bàn phím cơ"],
  ["Kiểm tra xem sữa rửa mặt còn hàng không", "sữa rửa mặt"],
  ["Tìm trà sen dưới 200 nghìn", "trà sen"],
  ["Liệt kê các bài viết về xe máy điện", "xe máy điện"],
])("the goal %j offers one of %j", (goal, expectedTexts) => {
  const texts = collectTextCandidates({ goal, values: {}, page: { text: "" } }).map(({ text }) => text);
  expect(texts).toContainAnyValues(expectedTexts.split("|"));
});
