export const isWebUrl = (text: string) => /^https?:\/\/\S+$/i.test(text) && URL.canParse(text);

/** `url` comes from a page, so anything but an http(s) URL stays text. */
export const ExternalLink = ({ url }: { url: string }) =>
  isWebUrl(url) ? (
    <a class="url" href={url} target="_blank" rel="noreferrer noopener">
      {url}
    </a>
  ) : (
    url
  );
