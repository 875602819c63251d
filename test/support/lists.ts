/** Pages with lists, for the tests and the benchmark of jev_collect. */

export const createRange = (count, first = 1) => Array.from({ length: count }, (_, index) => first + index);

const MENU = `<nav><ul>${["Home", "News", "Shop", "Help", "About us"].map((name) => `<li><a href="/${name}">${name}</a></li>`).join("")}</ul></nav>`;

export const createLayout = (content) =>
  `${MENU}<main><h1>Results</h1>${content}</main><footer><p>© Example</p></footer>`;

export const createResult = (number) =>
  `<div class="result"><h3><a href="/item/${number}">Result ${number}</a></h3><p>The summary of result ${number}, in one sentence.</p></div>`;

/** A route for `pageCount` numbered pages. `respond` may return another response for a page. */
export function createPagedRoute({ pageCount, pageSize = 5, renderItem = createResult, respond = () => undefined }) {
  return async ({ url }) => {
    const page = Number(url.searchParams.get("page") ?? 1);
    const createLink = (number, label = number) => `<a href="?page=${number}">${label}</a>`;
    const links = createRange(pageCount).map((number) => (number === page ? `<b>${number}</b>` : createLink(number)));
    const pager = `<div class="pagination">${links.join(" ")} ${page < pageCount ? createLink(page + 1, "Next") : ""}</div>`;
    const items = createRange(pageSize, (page - 1) * pageSize + 1).map(renderItem);
    return (await respond(page)) ?? createLayout(`<div class="results">${items.join("")}</div>${pager}`);
  };
}

/** A feed that reuses 16 elements for all of its posts. `getText` is the source of a function of the post's number. */
export const createRecyclingFeed = ({
  count,
  getText = "(number) => 'Post number ' + number + ' of the feed'",
  isInPanel = false,
}) => `
  ${MENU}<div id="panel" style="${isInPanel ? "height: 400px; width: 500px; overflow: auto" : ""}">
  <div id="feed" style="position: relative; height: ${count * 80}px"></div></div><script>
  const slots = Array.from({ length: 16 }, () => feed.appendChild(document.createElement("article")));
  function render() {
    const first = Math.max(0, Math.min(${count} - 16, Math.floor((${isInPanel} ? panel.scrollTop : scrollY) / 80) - 3));
    for (let index = first; index < first + 16; index++) {
      slots[index % 16].style = "position: absolute; height: 80px; top: " + index * 80 + "px";
      slots[index % 16].innerHTML = "<b class=author>Ann</b><p>" + (${getText})(index + 1) + "</p>";
    }
  }
  addEventListener("scroll", render, true);
  render();
  </script>`;

/** A list that appends `batchSize` results when its end becomes visible, or when `buttonLabel` is pressed. */
export const createGrowingList = ({ count, batchSize = 10, buttonLabel = "", load = "Promise.resolve()" }) =>
  createLayout(`<div id="list"></div>${buttonLabel ? `<button id="more">${buttonLabel}</button>` : '<div id="more" style="height: 1px"></div>'}<script>
  const createResult = ${createResult};
  let [shownCount, isLoading] = [0, false];
  function append() {
    const numbers = Array.from({ length: Math.min(${batchSize}, ${count} - shownCount) }, () => ++shownCount);
    list.insertAdjacentHTML("beforeend", numbers.map(createResult).join(""));
    if (shownCount === ${count}) more.remove();
    isLoading = false;
  }
  function loadMore() {
    if (!isLoading) (${load}).then(append);
    isLoading = true;
  }
  append();
  if (${buttonLabel !== ""}) more.onclick = loadMore;
  else new IntersectionObserver((entries) => entries.at(-1).isIntersecting && loadMore()).observe(more);
  </script>`);
