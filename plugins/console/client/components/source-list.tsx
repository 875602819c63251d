import type { ResultDetail, Source, TaskView } from "../../views/index.ts";
import { formatCount } from "../format.ts";
import { formatHref } from "../route.ts";
import { ExternalLink } from "./external-link.tsx";
import { PageCard } from "./page-card.tsx";
import { Pager } from "./pager.tsx";

function SourceCard({ source, reader }: { source: Source; reader?: { id: string; name: string } }) {
  return (
    <PageCard url={source.url} title={source.title} published={source.published}>
      {source.passages.map(({ heading, text }) => (
        <blockquote key={`${heading} ${text}`} dir="auto">
          {heading && <small>{heading}</small>}
          <div class="text">{text}</div>
        </blockquote>
      ))}
      {reader && (
        <p>
          Read by <a href={formatHref(`tasks/${reader.id}`)}>{reader.name}</a>
        </p>
      )}
    </PageCard>
  );
}

/** The sources of all of a task's results. */
export function SourcePage({ sources }: Pick<TaskView, "sources">) {
  if (!sources?.total) return null;
  return (
    <section aria-label="Sources">
      <div class="toolbar">
        <h2>Sources</h2>
        <Pager label="Pages of sources" parameter="sourceOffset" page={sources} />
      </div>
      {sources.items.map(({ reader, ...source }) => (
        <SourceCard key={`${reader.id} ${source.url}`} source={source} reader={reader} />
      ))}
    </section>
  );
}

export function SourceList({ sources, skipped }: Pick<ResultDetail, "sources" | "skipped">) {
  if (sources.length + skipped.length === 0) return null;
  return (
    <section aria-label="Sources">
      <h2>Sources</h2>
      {sources.map((source) => (
        <SourceCard key={source.url} source={source} />
      ))}
      {skipped.length > 0 && (
        <details>
          <summary>{formatCount(skipped.length, "skipped page")}</summary>
          <ul>
            {skipped.map(({ url, reason }) => (
              <li key={url}>
                <ExternalLink url={url} /> <small>{reason}</small>
              </li>
            ))}
          </ul>
        </details>
      )}
    </section>
  );
}
