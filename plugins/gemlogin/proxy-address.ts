export interface ProxyAddress {
  scheme: string;
  host: string;
  port: number;
  user?: string;
  password?: string;
}

const HOST_FIRST_PATTERN = /^(?<host>\[[^\]]+\]|[^:@]+):(?<port>\d{1,5})(?::(?<user>[^:]*):(?<password>.*))?$/;
const HOST_LAST_PATTERN = /^(?<user>[^:]*):(?<password>.*)@(?<host>\[[^\]]+\]|[^:@]+):(?<port>\d{1,5})$/;

/** Parses `scheme://host:port:user:password`, which is not a valid URL, or the URL form. The default scheme is HTTP. */
export function parseProxy(rawProxy: string): ProxyAddress | undefined {
  const [, scheme = "http", authority = ""] = /^(?:(\w+):\/\/)?(.*)$/s.exec(rawProxy.trim()) ?? [];
  const { host, port, user, password } =
    (HOST_FIRST_PATTERN.exec(authority) ?? HOST_LAST_PATTERN.exec(authority))?.groups ?? {};
  if (!host || Number(port) > 65_535) return undefined;
  return { scheme: scheme.toLowerCase(), host: host.replace(/^\[|\]$/g, ""), port: Number(port), user, password };
}
