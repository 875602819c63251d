/** Reads one language of XQuAD. A hash of each title assigns the article to the tuning or the held-out half. */
export async function readArticles(path: string, isTuning: boolean) {
  const articles = JSON.parse(new TextDecoder().decode(Bun.gunzipSync(await Bun.file(path).bytes()))).map(
    ({ title, paragraphs }) => ({
      title: title.replaceAll("_", " "),
      isTuning: Bun.hash.crc32(title) % 2 === 0,
      paragraphs: paragraphs.map(({ context }) => context),
      questions: paragraphs.flatMap(({ qas }) => qas),
    }),
  );
  return { articles, half: articles.filter((article) => article.isTuning === isTuning) };
}

export const renderArticle = ({ title, paragraphs }) =>
  `<h1>${Bun.escapeHTML(title)}</h1>${paragraphs.map((text) => `<p>${Bun.escapeHTML(text)}</p>`).join("")}`;
