/** Seed content: 48 articles, one per city and topic. */
const CITIES = [
  ["Bangkok", "กรุงเทพมหานคร", "Central"],
  ["Chiang Mai", "เชียงใหม่", "North"],
  ["Phuket", "ภูเก็ต", "South"],
  ["Khon Kaen", "ขอนแก่น", "Northeast"],
  ["Ayutthaya", "อยุธยา", "Central"],
  ["Nan", "น่าน", "North"],
  ["Krabi", "กระบี่", "South"],
  ["Loei", "เลย", "Northeast"],
];
const TOPICS = [
  ["market", "ตลาด", "Stalls sell mango and sticky rice", "มีร้านขาย ข้าวเหนียว มะม่วง"],
  ["temple", "วัด", "The pagoda opens at dawn", "มี เจดีย์ เก่าแก่ เปิดตั้งแต่เช้า"],
  ["railway", "รถไฟ", "Sleeper trains leave every evening", "มี ตู้นอน ออกทุกเย็น"],
  ["river", "แม่น้ำ", "Ferries cross every hour", "มี เรือข้ามฟาก ทุกชั่วโมง"],
  ["museum", "พิพิธภัณฑ์", "The gallery shows ceramics", "จัดแสดง เครื่องปั้นดินเผา"],
  ["park", "อุทยาน", "A trail leads to the waterfall", "มีเส้นทางเดินไป น้ำตก"],
];

export const ARTICLES = TOPICS.flatMap(([topic, thaiTopic, sentence, thaiSentence], topicIndex) =>
  CITIES.map(([city, thaiCity, region], cityIndex) => {
    const id = topicIndex * CITIES.length + cityIndex + 1;
    const price = 20 + ((id * 37) % 97) * 5;
    return {
      id,
      city,
      region,
      topic,
      price,
      slug: `${city}-${topic}`.toLowerCase().replace(" ", "-"),
      title: `${city} ${topic}`,
      text: `${sentence} in ${city}. A visit costs ${price} baht.`,
      thai: {
        city: thaiCity,
        topic: thaiTopic,
        title: `${thaiTopic}${thaiCity}`,
        text: `${thaiTopic} ใน ${thaiCity} ${thaiSentence} ค่าเข้าชม ${price} บาท`,
      },
    };
  }),
);
