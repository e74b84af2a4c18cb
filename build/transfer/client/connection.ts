import { API_PATH } from "../../disk/paths.js";
import { hasCode, SealfeedError } from "../../errors.js";
import { MAX_KEY_PACKET_BYTES, MAX_VIEW_BYTES } from "../../limits.js";
import type { Manifest } from "../../packet/frame.js";
import { verifyPacket } from "../../packet/verify.js";
import { type CertifiedKey, checkPin, type Pin, readPublicKey } from "../../trust/certificate.js";
import { aboutAsync } from "../../trust/shape.js";
import { parseApiError } from "../api-error.js";
import { HttpClient, readBody } from "../http.js";
import { toBaseUrl } from "../remote-host.js";

/** Gets packets from one host, and checks them with the key that its pin vouches for. */
export class Connection {
  private readonly http = new HttpClient();
  private readonly base: string;
  private held: CertifiedKey | undefined;
  private fetching: Promise<CertifiedKey> | undefined;

  constructor(
    url: string,
    private readonly apiKey: string | undefined,
    private readonly pin: Pin | undefined,
  ) {
    this.base = `${toBaseUrl(url)}/${API_PATH}`;
  }

  async key(): Promise<CertifiedKey> {
    return this.held ?? this.refreshKey();
  }

  async fetchManifest(target: string, kind: string): Promise<Manifest> {
    // The key comes first, so that a host with the wrong pin is not sent the API key or the question.
    const { publicKey } = await this.key();
    const packet = await this.get(target, this.apiKey ? { "x-api-key": this.apiKey } : {}, MAX_VIEW_BYTES);
    try {
      return verifyPacket(packet, publicKey, kind);
    } catch (error) {
      if (!hasCode(error, "bad_signature")) throw error;
      // The host may have rotated its key.
      return verifyPacket(packet, (await this.refreshKey()).publicKey, kind);
    }
  }

  private refreshKey(): Promise<CertifiedKey> {
    this.fetching ??= aboutAsync("public-key", () => this.fetchKey()).finally(() => {
      this.fetching = undefined;
    });
    return this.fetching;
  }

  private async fetchKey(): Promise<CertifiedKey> {
    const key = readPublicKey(await this.get("public-key", { "cache-control": "no-cache" }, MAX_KEY_PACKET_BYTES));
    // Once a key is held, only its root may certify another, and never at an earlier epoch.
    const pin = this.held ? { root: this.held.pin, epoch: this.held.epoch } : this.pin;
    if (pin) checkPin(key, pin);
    this.held = key;
    return key;
  }

  private async get(target: string, headers: Record<string, string>, maxBytes: number): Promise<Buffer> {
    const request = { headers: { ...headers, "accept-encoding": "gzip" } };
    const [status, body] = await this.http.request(`${this.base}/${target}`, request, async (response) => {
      return [response.status, await readBody(response, maxBytes)] as const;
    });
    if (status === 200) return body;
    const refusal = parseApiError(body);
    if (refusal) throw new SealfeedError(refusal.code, `the host answered ${status}: ${refusal.message}`);
    const advice = "check the address; a static host has details and the release, but no lists or changes";
    throw new SealfeedError("download_failed", `the host answered ${status}; ${advice}`);
  }
}
