import * as z from "zod";
import { SealfeedError } from "../errors.js";
import { computeKeyId, computePin } from "../packet/public-keys.js";
import { packetSchema } from "../packet/schema.js";
import { readPacket, verifyPacket } from "../packet/verify.js";
import { quote } from "../records/text.js";
import { about, parseShape } from "./shape.js";

const certificateSchema = z.object({
  epoch: z.int().min(1).describe("Rises with every rotation"),
  public_key: z.string().describe("The signing key, as SPKI PEM"),
  root_key: z.string().describe("The root key that signed this certificate, as SPKI PEM"),
});

/** The `data` of the public-key packet. */
export const publicKeySchema = z.object({
  public_key: z.string().describe("The key that verifies every packet of this host, as SPKI PEM"),
  canonical: z.string().optional().describe("The form in which manifests are signed: RFC 8785"),
  pin: z.string().describe("The name of the root key"),
  certificate: packetSchema("key_certificate", certificateSchema),
});

/** A signing key that its root vouches for. Whether that root is the right one is for `checkPin` to say. */
export interface CertifiedKey {
  publicKey: string;
  keyId: string;
  pin: string;
  epoch: number;
}

export interface Pin {
  root: string;
  /** The lowest epoch to accept. */
  epoch: number;
}

export function readCertificate(packet: unknown): CertifiedKey {
  const data = parseShape(certificateSchema, readPacket(packet).manifest.data, "the certificate");
  about("the certificate", () => verifyPacket(packet, data.root_key, "key_certificate"));
  return {
    publicKey: data.public_key,
    keyId: computeKeyId(data.public_key),
    pin: computePin(data.root_key),
    epoch: data.epoch,
  };
}

/** Checks that a public-key packet holds together: signed by its key, which its root has certified. */
export function readPublicKey(input: unknown): CertifiedKey {
  const packet = readPacket(input);
  // The certificate stays as it came: parsing would drop fields that its signature covers.
  const loose = publicKeySchema.extend({ certificate: z.unknown() });
  const data = parseShape(loose, packet.manifest.data, "the public key");
  const key = readCertificate(data.certificate);
  verifyPacket(packet, key.publicKey, "public_key");
  if (data.public_key !== key.publicKey || data.pin !== key.pin) {
    throw new SealfeedError("malformed", "the packet names another key or pin than its certificate does");
  }
  return key;
}

export function parsePin(text: string): Pin {
  const [, root, epoch = "1"] = /^(sha256:[0-9a-f]{64})(?:@(\d{1,9}))?$/.exec(text.trim().toLowerCase()) ?? [];
  if (root !== undefined) return { root, epoch: Number(epoch) };
  throw new SealfeedError(
    "usage",
    `${quote(text)} is not a pin; a pin is sha256: and 64 hex digits, and may end in @EPOCH`,
  );
}

export function checkPin(key: CertifiedKey, pin: Pin): void {
  if (key.pin !== pin.root) {
    throw new SealfeedError(
      "wrong_pin",
      `wrong pin: expected ${pin.root}, and the key belongs to ${key.pin}; check the source, and ask the publisher for their pin`,
    );
  }
  // Whoever stole a key can sign with it for ever, but cannot certify a later epoch.
  if (key.epoch < pin.epoch) {
    throw new SealfeedError(
      "old_epoch",
      `old key: its epoch is ${key.epoch}, and epoch ${pin.epoch} or later is required; the key was replaced and may be stolen, so use a source with the current release`,
    );
  }
}
