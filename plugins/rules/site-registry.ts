import { addUnaccentedVariants, joinAlternatives } from "../../src/text/index.ts";

/** Site names that a goal can use instead of a URL. The `rules.sites` setting extends them. */
export const DEFAULT_SITES: Record<string, string> = {
  google: "https://www.google.com/",
  กูเกิล: "https://www.google.com/",
  谷歌: "https://www.google.com/",
  bing: "https://www.bing.com/",
  duckduckgo: "https://duckduckgo.com/",
  百度: "https://www.baidu.com/",
  facebook: "https://www.facebook.com/",
  เฟซบุ๊ก: "https://www.facebook.com/",
  เฟสบุ๊ค: "https://www.facebook.com/",
  youtube: "https://www.youtube.com/",
  ยูทูบ: "https://www.youtube.com/",
  ยูทูป: "https://www.youtube.com/",
  instagram: "https://www.instagram.com/",
  tiktok: "https://www.tiktok.com/",
  twitter: "https://x.com/",
  reddit: "https://www.reddit.com/",
  linkedin: "https://www.linkedin.com/",
  github: "https://github.com/",
  wikipedia: "https://www.wikipedia.org/",
  pantip: "https://pantip.com/",
  พันทิป: "https://pantip.com/",
};

/**
 * A URL with decoded characters in its path, as replies show it. Thai and Chinese put no space before the next
 * clause, so the URL ends at a conjunction.
 */
const DECODED_URL_SOURCE =
  "https?://[!-.0-~]+/(?:[!-~]*[/=#_:+-]|[!-~]*(?=\\p{sc=Latin}))?(?=[^\\0-~\\s，。])(?:(?!แล้ว|และ(?:ค้นหา|คลิก|เปิด|กด)|จากนั้น|然后|并|[,.](?:\\s|$))[^\\s，。])+";
/** `os.path` and `index.html` resemble hostnames, so a URL without a scheme must have a common top-level domain. */
const URL_PATTERN_SOURCE =
  "https?://[^\\s\\u0e00-\\u0e7f\\u3000-\\u9fff,，]+|(?:(?:localhost|127\\.0\\.0\\.1):\\d+|(?:[a-z\\d-]+\\.)+(?:com|org|net|edu|gov|info|io|co|ai|app|dev|tv|me|th|vn|cn|uk|de|jp|tw|sg))(?:/[!-+\\--~]*)?";
const SITE_PREFIXES = [
  "on|in|at|from|using|use|via|open|visit|go to",
  "ใน|บน|จาก|ที่|ใช้|ผ่าน|เปิด|เข้า|ไปที่",
  addUnaccentedVariants("trên|trong|tại|dùng|sử dụng|bằng|vào|mở"),
  "在|用|使用|打开",
];

/** Resolves site names and URLs in a goal or a profile's context. */
export class SiteRegistry {
  private readonly urlByName: Map<string, string>;
  private readonly exactPattern: RegExp;
  private readonly containsPattern: RegExp;
  private readonly sitePhrasePattern: RegExp;

  constructor(urlByName: Record<string, string>) {
    this.urlByName = new Map(Object.entries(urlByName).map(([name, url]) => [name.toLowerCase(), url]));
    const site = joinAlternatives(
      DECODED_URL_SOURCE,
      URL_PATTERN_SOURCE,
      ...this.urlByName.keys().map((name) => RegExp.escape(name)),
    );
    this.exactPattern = new RegExp(`^(?:https?://\\S+|${site})$`, "iu");
    this.containsPattern = new RegExp(`(${DECODED_URL_SOURCE}|https?://[!-~]*[\\w/=]|${site})`, "iu");
    this.sitePhrasePattern = new RegExp(
      `(?:${joinAlternatives(...SITE_PREFIXES)} ?(?:เว็บ(?:ไซต์)? ?|trang )?|(?<=^search ))(${site}/?)[上中里]?`,
      "iu",
    );
  }

  /** Returns a URL if the whole of `text` is a site name or URL. */
  resolveUrl(text: string): string | undefined {
    if (!this.exactPattern.test(text)) return undefined;
    const scheme = text.includes("://") ? "" : /^(?:localhost|127\.)/.test(text) ? "http://" : "https://";
    return this.urlByName.get(text.toLowerCase()) ?? URL.parse(scheme + text)?.href;
  }

  /** Returns the URL of the first site in `text`. */
  findUrl(text: string): string | undefined {
    return this.resolveUrl(this.containsPattern.exec(text)?.[1] ?? "");
  }

  /** Removes a phrase such as "on Facebook" from `clause`, and returns its URL. */
  extractSite(clause: string): { url?: string; remainder: string } {
    const match = this.sitePhrasePattern.exec(clause);
    const url = this.resolveUrl(match?.[1] ?? "");
    return { url, remainder: match && url ? clause.replace(match[0], " ").replace(/ +/g, " ").trim() : clause };
  }
}
