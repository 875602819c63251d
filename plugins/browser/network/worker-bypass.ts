import type { Channel } from "../cdp/connection.ts";

/**
 * Makes a tab's requests bypass service workers, which would hide them from the request guard. The bypass disables the
 * memory cache and doubles load times, so it is turned off while the profile has no service worker.
 */
export class ServiceWorkerBypass {
  private isEnabled = true;
  private hasRegistration = false;
  private channels: Channel[] = [];

  constructor(tabChannel: Channel) {
    // The first event lists all stored registrations. A new one is reported before its script is fetched.
    tabChannel.on("ServiceWorker.workerRegistrationUpdated", ({ registrations }) => {
      if (this.hasRegistration) return;
      this.hasRegistration = registrations.some(({ scopeURL }) => scopeURL.startsWith("http"));
      if (this.hasRegistration) void tabChannel.sendIgnoringErrors("ServiceWorker.disable");
      if (this.isEnabled === this.hasRegistration) return;
      this.isEnabled = this.hasRegistration;
      for (const channel of this.channels) this.applySetting(channel);
    });
    void tabChannel.sendIgnoringErrors("ServiceWorker.enable");
  }

  /** Called for the tab and for each out-of-process frame. Requires the Network domain. */
  addChannel(channel: Channel): void {
    this.channels = [...this.channels.filter(({ closeReason }) => !closeReason), channel];
    this.applySetting(channel);
  }

  private applySetting(channel: Channel): void {
    void channel.sendIgnoringErrors("Network.setBypassServiceWorker", { bypass: this.isEnabled });
  }
}
