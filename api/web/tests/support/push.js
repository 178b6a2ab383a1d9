import { createDecipheriv, createECDH, hkdfSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/**
 * Stands in for a browser's push service, on loopback. It gives the page its subscriptions, decrypts what deckd
 * posts to them (RFC 8291), and hands that to the real service worker.
 */
export class PushService {
  /** The paths that were posted to. */
  posted = [];
  #keys = createECDH("prime256v1");
  #auth = randomBytes(16);
  #server = createServer((request, response) => this.#receive(request, response));
  #issued = 0;
  #current = null;

  async start() {
    this.#keys.generateKeys();
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.host = `127.0.0.1:${this.#server.address().port}`;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  /** The browser loses its subscription. */
  expire() {
    this.#current = null;
  }

  get subscribed() {
    return this.#current !== null;
  }

  /** Call it before the page is opened. */
  async serve(page) {
    await page.context().exposeFunction("pushService", (verb) => {
      const keys = { p256dh: this.#keys.getPublicKey("base64url"), auth: this.#auth.toString("base64url") };
      if (verb === "subscribe") this.#current ??= { endpoint: `http://${this.host}/${++this.#issued}`, keys };
      if (verb === "unsubscribe") this.expire();
      return this.#current;
    });
    await page.context().addInitScript(() => {
      const ask = async (verb) => {
        const found = await window.pushService(verb);
        return found && { ...found, toJSON: () => found, unsubscribe: () => ask("unsubscribe") };
      };
      if (!window.PushManager) return;
      PushManager.prototype.subscribe = () => ask("subscribe");
      PushManager.prototype.getSubscription = () => ask("get");
    });
    const browser = await page.context().newCDPSession(page);
    const registered = new Promise((resolve) =>
      browser.on("ServiceWorker.workerRegistrationUpdated", ({ registrations: [first] }) => first && resolve(first)),
    );
    await browser.send("ServiceWorker.enable");
    this.deliver = async (data) => {
      const { registrationId, scopeURL } = await registered;
      await browser.send("ServiceWorker.deliverPushMessage", {
        origin: new URL(scopeURL).origin,
        registrationId,
        data,
      });
    };
  }

  async #receive(request, response) {
    const text = this.#decrypt(await buffer(request));
    this.posted.push(request.url);
    response.writeHead(201).end();
    // A push may trail its test, and find the browser closed.
    await this.deliver(text).catch(() => undefined);
  }

  #decrypt(body) {
    const derive = (secret, salt, info, size) => Buffer.from(hkdfSync("sha256", secret, salt, info, size));
    const [salt, sender, sealed] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
    const parties = Buffer.concat([Buffer.from("WebPush: info\0"), this.#keys.getPublicKey(), sender]);
    const secret = derive(this.#keys.computeSecret(sender), this.#auth, parties, 32);
    const key = derive(secret, salt, "Content-Encoding: aes128gcm\0", 16);
    const cipher = createDecipheriv("aes-128-gcm", key, derive(secret, salt, "Content-Encoding: nonce\0", 12));
    cipher.setAuthTag(sealed.subarray(-16));
    const padded = Buffer.concat([cipher.update(sealed.subarray(0, -16)), cipher.final()]);
    return padded.subarray(0, padded.lastIndexOf(2)).toString();
  }
}
