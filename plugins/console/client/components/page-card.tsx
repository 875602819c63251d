import type { ComponentChildren } from "preact";
import { ExternalLink } from "./external-link.tsx";

interface PageCardProps {
  url: string;
  title?: string | null;
  published?: string | null;
  children: ComponentChildren;
}

export const PageCard = ({ url, title, published, children }: PageCardProps) => (
  <article class="card">
    <h3 dir="auto">{title || "Untitled"}</h3>
    <p>
      <small>
        <ExternalLink url={url} />
        {published && ` · ${published}`}
      </small>
    </p>
    {children}
  </article>
);
