import QuickLRU from "quick-lru";

export interface ControlPlane {
  label: string;
  hostname: string;
  port: number;
}

/** Each browser start adds a debugging port. */
const MAX_TRANSIENT_ENTRIES = 500;

export const getPort = (url: URL): number => Number(url.port || (/^(?:https|wss):$/.test(url.protocol) ? 443 : 80));

const createControlPlane = (label: string, url: URL): ControlPlane => ({
  label,
  hostname: url.hostname,
  port: getPort(url),
});

/** The endpoints that control browsers, devices and the bridge itself. No page may reach them. */
export class ControlPlanes {
  private readonly permanent: ControlPlane[] = [];
  private readonly transient = new QuickLRU<string, ControlPlane>({ maxSize: MAX_TRANSIENT_ENTRIES });

  add(label: string, url: string): void {
    this.permanent.push(createControlPlane(label, new URL(url)));
  }

  /** For a dynamic port. It stays listed after the bridge detaches, since its process may keep running. */
  addTransient(label: string, url: URL): void {
    this.transient.set(url.host, createControlPlane(label, url));
  }

  list(): ControlPlane[] {
    return [...this.permanent, ...this.transient.values()];
  }
}
