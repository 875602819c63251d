import { normalizeCharacters, removeAccents } from "./normalization.ts";
import { splitWords } from "./words.ts";

/** Function words, question words, and the verbs of an instruction. A page rarely has the last two, so IDF overrates them. */
const ENGLISH = `a about after all also am an and any are as at be been before being between but by called can could did
  do does doing during each for from had has have he her his how i if in into is it its kind many may me might more most
  much must my of on one or other our s shall she should so some such t than that the their them then there these they
  this those to type us was we were what when where whether which while who whom whose why will with would you your
  click compare explain find go open page please read search show tell`;
const THAI = `กว่า กับ การ กี่ ก็ ของ ครับ ความ คะ คือ ค่ะ จะ จาก จึง ฉัน ช่วย ซึ่ง ด้วย ตาม ต่อ ถูก ทำไม ที่ ที่ไหน นั้น นี้ บ้าง มา มี ยัง ยังไง ว่า หรือ
  หรือไม่ อย่าง อย่างไร อยู่ อะไร เขา เท่า เท่าใด เท่าไร เท่าไหร่ เป็น เพราะ เพื่อ เมื่อ เมื่อใด เมื่อไร เมื่อไหร่ แต่ และ แล้ว โดย ใคร ใด ใน ให้ ได้ ไป ไม่ ไร ไหน ไหม ไหร่
  คลิก เปรียบเทียบ ค้นหา บอก หน้า หา อ่าน เปิด`;
const VIETNAMESE = `ai bao bị bởi các cái cho có của đã đang đâu để điều đó được gì hay khi không là làm mà mấy một nào này
  nhiêu như những ở ra rằng rồi sao sẽ tại thế thì tôi trên trong từ và vào về vì với
  bấm đọc hãy mở tìm trang`;

const splitList = (list: string) => list.split(/\s+/);

const STOP_WORDS = new Set([ENGLISH, THAI, VIETNAMESE].flatMap(splitList));
const UNACCENTED_VIETNAMESE = new Set(splitList(removeAccents(VIETNAMESE)));
/** Each is common in Vietnamese that is typed without accents, and is no English word. */
const VIETNAMESE_MARKERS = new Set(splitList("cua duoc gi khong nao nhieu nhung trong voi dau"));

/** Parallel to `words`, which are normalized. Unaccented Vietnamese counts only if the words show that language. */
export function markStopWords(words: string[]): boolean[] {
  const isUnaccentedVietnamese =
    words.some((word) => VIETNAMESE_MARKERS.has(word)) && words.every((word) => removeAccents(word) === word);
  return words.map((word) => STOP_WORDS.has(word) || (isUnaccentedVietnamese && UNACCENTED_VIETNAMESE.has(word)));
}

/** The words of `text` that are not stop words, in their own case. Adjacent ones form a run. */
export function listKeywordRuns(text: string): string[][] {
  const words = splitWords(normalizeCharacters(text));
  const isStopWord = markStopWords(words.map((word) => word.toLowerCase()));
  const runs: string[][] = [[]];
  words.forEach((word, index) => {
    if (isStopWord[index]) runs.push([]);
    else runs.at(-1)?.push(word);
  });
  return runs.filter((run) => run.length > 0);
}
