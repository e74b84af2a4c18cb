import { createPrivateKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { SealfeedError } from "../errors.js";
import type { Packet } from "../packet/frame.js";
import { readPacket } from "../packet/verify.js";
import { formatTime } from "../records/time.js";
import { type CertifiedKey, readCertificate } from "../trust/certificate.js";
import { about } from "../trust/shape.js";
import { createFile, flushFolder, listFolder, readIfPresent, updateFile } from "./files.js";
import { parseVersioned } from "./json-file.js";
import { isFeedFolder, noFeed } from "./no-feed.js";
import type { FeedPaths } from "./paths.js";
import { Signer } from "./signer.js";

const KEY_FORMAT = 1;
const SECRET = { mode: 0o600, durable: true };
export const KEY_VARIABLE = "SEALFEED_SIGNING_KEY";

const keyFileSchema = z.object({ format: z.literal(KEY_FORMAT), private_key: z.string(), certificate: z.unknown() });

/** A private signing key with the certificate that its root gave it. */
export interface SigningKey extends CertifiedKey {
  signer: Signer;
  certificate: Packet;
  fromEnvironment: boolean;
}

export function certifyNewKey(root: Signer, epoch: number, now: number): SigningKey {
  const signer = new Signer(generateKeyPairSync("ed25519").privateKey);
  const data = { epoch, public_key: signer.publicKey, root_key: root.publicKey };
  const certificate = readPacket(root.signManifest({ kind: "key_certificate", generated_at: formatTime(now), data }));
  return { ...readCertificate(certificate), signer, certificate, fromEnvironment: false };
}

/** Gives a feed its keys, unless it has some. A root key that an interrupted run left is used, never replaced. */
export function ensureKeys(paths: FeedPaths, now: number): SigningKey {
  const existing = findSigningKey(paths);
  if (existing) return existing;
  makePrivateFolder(paths);
  if (!readIfPresent(paths.rootKey)) {
    createFile(paths.rootKey, exportPem(generateKeyPairSync("ed25519").privateKey), SECRET);
  }
  const key = certifyNewKey(readRootKey(paths.rootKey), 1, now);
  saveSigningKey(paths, key);
  return key;
}

export function makePrivateFolder(paths: FeedPaths): void {
  mkdirSync(paths.root, { recursive: true });
  mkdirSync(paths.private, { recursive: true, mode: 0o700 });
  // Keeps the keys out of any repository that the feed folder lies in.
  updateFile(join(paths.private, ".gitignore"), Buffer.from("*\n"));
}

export function saveSigningKey(paths: FeedPaths, key: SigningKey): void {
  createFile(join(paths.keys, `${key.keyId}.json`), `${serialiseKey(key)}\n`, SECRET);
  flushFolder(paths.keys);
}

export function readRootKey(path: string): Signer {
  const pem = readIfPresent(path);
  if (!pem) throw new SealfeedError("no_key", `there is no root key at ${path}; give its place with --root-key FILE`);
  return new Signer(readPrivateKey(pem.toString(), path));
}

/** The key and its certificate as one line, the value for SEALFEED_SIGNING_KEY. */
export function exportKey(key: SigningKey): string {
  return Buffer.from(serialiseKey(key)).toString("base64url");
}

/** The key that the next release is signed with: the environment's or the folder's, at its highest epoch. */
export function findSigningKey(paths: FeedPaths): SigningKey | undefined {
  const keys = signingKeys(paths);
  const pin = keys[0]?.pin;
  return keys.filter((key) => key.pin === pin).sort((a, b) => b.epoch - a.epoch)[0];
}

export function currentSigningKey(paths: FeedPaths): SigningKey {
  const key = findSigningKey(paths);
  if (key) return key;
  if (!isFeedFolder(paths)) throw noFeed(paths, "no_key");
  throw new SealfeedError(
    "no_key",
    `${paths.root} has no signing key; run "sealfeed init" there, or set ${KEY_VARIABLE}`,
  );
}

/** The signer of one key: after `rotate`, the old key answers until a build has signed everything with the new one. */
export function signerFor(paths: FeedPaths, keyId: string): Signer {
  const key = signingKeys(paths).find((candidate) => candidate.keyId === keyId);
  if (key) return key.signer;
  throw new SealfeedError(
    "no_key",
    `the release is signed with key ${keyId}, which is neither in ${paths.keys} nor in ${KEY_VARIABLE}; to serve somebody else's release, mirror it with "sealfeed sync"`,
  );
}

/** The public-key packet. It takes its time from the certificate, so it is the same in every release. */
export function publicKeyPacket({ signer, certificate, pin, publicKey }: SigningKey): Buffer {
  const data = { canonical: "RFC 8785", certificate, pin, public_key: publicKey };
  return signer.signManifest({ kind: "public_key", generated_at: certificate.manifest.generated_at, data });
}

function signingKeys(paths: FeedPaths): SigningKey[] {
  const files = listFolder(paths.keys).filter((name) => /^[0-9a-f]{16}\.json$/.test(name));
  const keys = files.sort().map((name) => {
    const path = join(paths.keys, name);
    return parseKey(readIfPresent(path)?.toString() ?? "", path, 'restore it, or remove it and run "sealfeed rotate"');
  });
  const exported = process.env[KEY_VARIABLE]?.trim();
  if (!exported) return keys;
  const key = parseKey(
    Buffer.from(exported, "base64url").toString(),
    KEY_VARIABLE,
    'set it to what "sealfeed export-key" prints',
  );
  return [{ ...key, fromEnvironment: true }, ...keys];
}

function parseKey(text: string, subject: string, remedy: string): SigningKey {
  const file = parseVersioned(text, subject, keyFileSchema, KEY_FORMAT, remedy);
  const signer = new Signer(readPrivateKey(file.private_key, subject));
  const certified = about(subject, () => readCertificate(file.certificate));
  if (certified.publicKey !== signer.publicKey) {
    throw new SealfeedError("malformed", `${subject} holds the certificate of another key; ${remedy}`);
  }
  return { ...certified, signer, certificate: readPacket(file.certificate), fromEnvironment: false };
}

function serialiseKey({ signer, certificate }: SigningKey): string {
  return JSON.stringify({ format: KEY_FORMAT, private_key: exportPem(signer.privateKey), certificate });
}

function exportPem(privateKey: KeyObject): string {
  return privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

function readPrivateKey(pem: string, subject: string): KeyObject {
  const problem = new SealfeedError(
    "malformed",
    `${subject} does not hold an unencrypted Ed25519 private key in PEM form`,
  );
  try {
    const key = createPrivateKey({ key: pem, passphrase: "" });
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch (cause) {
    problem.cause = cause;
  }
  throw problem;
}
