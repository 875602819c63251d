import { getEnclosingSection, iterateAncestors, type MeasuredBlock, type Outline, type Section } from "./outline.ts";
import { getHintWords, type Regions } from "./regions.ts";

const MAX_DATE_LINE_CHARS = 120;
const DATE_PATTERN =
  /\b\d{1,2}:\d\d\b|\b\d{1,4}[./-]\d{1,2}[./-]\d{2,4}\b|\b\d{1,2}\b.{0,12}\b(?:19|20|25)\d\d\b|\bago\b/;
const THREAD_HINT_PATTERN = /\b(?:forums?|threads?|topic|question|answers?|discussion)\b/;
const POST_HINT_PATTERN = /message|reply|answer/i;
const MAX_POST_HEADER_BLOCKS = 60;
const MIN_BODY_SHARE = 0.5;

const isDateLine = ({ block, text, chars }: MeasuredBlock) =>
  chars <= MAX_DATE_LINE_CHARS &&
  (DATE_PATTERN.test(text) || ("marks" in block && block.marks?.some(({ type }) => type === "date") === true));

/** Posts differ in their ids and state classes, so only the first class is compared. */
const getFirstClass = ({ hints }: Section) => hints.split(" ").find((word) => word && !/\d/.test(word));

const getShape = (section: Section) => `${section.tag} ${getFirstClass(section)}`;

/** The class of the innermost classed section around a post's first running text. */
function getTextShape({ blocks }: Outline, post: Section): string | undefined {
  const prose = blocks
    .slice(post.start, Math.min(post.end, post.start + MAX_POST_HEADER_BLOCKS))
    .find(({ proseChars, block }) => proseChars > 0 && !block.quoteDepth);
  const section =
    prose && iterateAncestors(getEnclosingSection(prose)).find((each) => each === post || getFirstClass(each));
  return section && getShape(section);
}

/** Groups of similar sections, each of which has a date and text of its own. */
function findPostGroups(outline: Outline): Section[][] {
  const { blocks, sections } = outline;
  const dateCounts = [0];
  for (const block of blocks) dateCounts.push((dateCounts.at(-1) ?? 0) + Number(isDateLine(block)));
  const isPost = ({ start, end, proseChars }: Section) =>
    end - start > 1 && dateCounts[end] !== dateCounts[start] && proseChars > 0;
  const groupPosts = (posts: Section[]) =>
    posts.length < 2
      ? []
      : [...Map.groupBy(posts, (post) => `${getShape(post)} ${getTextShape(outline, post)}`).values()];
  const siblingGroups = sections.flatMap(({ children }) => groupPosts(children.filter(isPost)));
  // Wrappers or unclosed tags can give each post its own parent.
  const namedGroups = groupPosts(
    sections.filter((section) => isPost(section) && POST_HINT_PATTERN.test(getFirstClass(section) ?? "")),
  ).map((posts) => posts.filter((post, index) => post.start >= (posts[index - 1]?.end ?? 0)));
  return [...siblingGroups, ...namedGroups].filter((posts) => posts.length > 1);
}

/** Whether `body` is one post of a discussion or feed, or the list of its posts, rather than an article. */
export function isPartOfThread(outline: Outline, body: Section, regions: Regions): boolean {
  const ancestors = new Set(iterateAncestors(body));
  const hasThreadMarkup = [...ancestors].some((section) => THREAD_HINT_PATTERN.test(getHintWords(section)));
  return findPostGroups(outline).some((posts) => {
    if (posts.some((post) => ancestors.has(post))) return true;
    const innerPosts = posts.filter(({ start, end }) => start >= body.start && end <= body.end);
    const isQuoted = innerPosts.some((post) => outline.blocks[post.start]?.block.quoteDepth || regions.has(post));
    const proseChars = innerPosts.reduce((sum, post) => sum + post.proseChars, 0);
    return (
      (!isQuoted && proseChars > body.proseChars * MIN_BODY_SHARE) ||
      (hasThreadMarkup && innerPosts.length < posts.length)
    );
  });
}
