import type { ResultDetail } from "../../views/index.ts";
import { formatCount } from "../format.ts";
import { ExternalLink } from "./external-link.tsx";
import { LongText } from "./long-text.tsx";
import { PageCard } from "./page-card.tsx";

/** Everything that is stored: each page's text, in the order visited, and every link. */
export function Evidence({ evidence: { pages, links } }: Pick<ResultDetail, "evidence">) {
  if (pages.length + links.length === 0) return null;
  // An application's screens share one URL.
  const getKey = (url: string, index: number) => (url.startsWith("http") ? url : `${url} ${index}`);
  return (
    <section aria-label="Evidence">
      <h2>Evidence</h2>
      {pages.some(({ text }) => text.endsWith("…")) && (
        <p class="dim">Of a long page, only the best passages and the beginning are stored. Its link has the rest.</p>
      )}
      {pages.map(({ url, title, text }, index) => (
        <PageCard key={getKey(url, index)} url={url} title={title}>
          <LongText text={text} lineCount={12} />
        </PageCard>
      ))}
      {links.length > 0 && (
        <details>
          <summary>{formatCount(links.length, "link")}</summary>
          <ul>
            {links.map(({ url, text }) => (
              <li key={url}>
                <bdi>{text}</bdi>{" "}
                <small>
                  <ExternalLink url={url} />
                </small>
              </li>
            ))}
          </ul>
        </details>
      )}
    </section>
  );
}
