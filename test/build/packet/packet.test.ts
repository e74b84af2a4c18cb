import { createHash, createPrivateKey, generateKeyPairSync, sign, verify } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Signer } from "../../../build/disk/signer.js";
import { canonicalBytes, canonicalText, isCanonical } from "../../../build/packet/canonical.js";
import { computePin, rawPublicKey } from "../../../build/packet/public-keys.js";
import { computeDigest, verifyPacket } from "../../../build/packet/verify.js";
import { verifyStream } from "../../../build/packet/verify-stream.js";

const signer = new Signer(generateKeyPairSync("ed25519").privateKey);
const manifest = { kind: "cve_list", generated_at: "2026-01-01T00:00:00.000Z", data: { b: "ı😀", a: [1, null] } };
const packet = () => JSON.parse(signer.signManifest(manifest));
const hex = (text) => Buffer.from(text, "hex");

describe("canonical JSON", () => {
  it("sorts keys by UTF-16 code unit, and writes numbers and escapes one way", () => {
    expect(canonicalText({ "\ufb01": 1e21, "😀": 4.5, 10: "\u000f\n/", 9: -0 })).toBe(
      '{"10":"\\u000f\\n/","9":0,"😀":4.5,"\ufb01":1e+21}',
    );
  });

  it("recognises exactly its own output", () => {
    const agrees = (value) => {
      for (const text of [JSON.stringify(value), canonicalText(value), JSON.stringify(value, null, 1)]) {
        expect(isCanonical(text, JSON.parse(text))).toBe(text === canonicalText(JSON.parse(text)));
      }
    };
    fc.assert(fc.property(fc.jsonValue(), agrees), { seed: 1, numRuns: 300 });
    for (const text of ['{"a":1,"a":1}', '"\\ud800"', '{"9":0,"10":0}', '[{"a":{"c":0,"b":0}}]', "1.0", '"\\u0041"'])
      expect(isCanonical(text, JSON.parse(text))).toBe(false);
  });
});

describe("a packet", () => {
  it("is sent in canonical form, and verifies as text, bytes or a value", async () => {
    const bytes = signer.signManifest(manifest);
    expect(bytes.toString()).toBe(canonicalText(packet()));
    for (const form of [bytes, bytes.toString(), packet()])
      expect(verifyPacket(form, signer.publicKey, "cve_list")).toEqual(manifest);
    const unsigned = { kind: manifest.kind, generatedAt: manifest.generated_at, data: [canonicalBytes(manifest.data)] };
    expect(await signer.signPacketAsync(unsigned)).toEqual(bytes);
  });

  it.each([
    ["altered data", (p) => p.manifest.data.a.push(2), "bad_signature"],
    ["an added field", (p) => Object.assign(p, { note: "unsigned" }), "malformed"],
    ["another algorithm", (p) => Object.assign(p, { algorithm: "none" }), "malformed"],
    ["a short signature", (p) => Object.assign(p, { signature: "AAAA" }), "malformed"],
    ["a lone surrogate", (p) => Object.assign(p.manifest, { data: "\ud800" }), "malformed"],
  ])("is refused with %s", (_, spoil, code) => {
    const spoilt = packet();
    spoil(spoilt);
    expect(() => verifyPacket(spoilt, signer.publicKey, "cve_list")).toThrow(expect.objectContaining({ code }));
  });

  it("cannot stand in for one of another kind", () => {
    expect(() => verifyPacket(packet(), signer.publicKey, "release")).toThrow(
      expect.objectContaining({ code: "wrong_kind" }),
    );
  });

  it("has a digest and a pin that other tools can work out", () => {
    const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
    expect(computeDigest(manifest)).toBe(
      sha256('{"data":{"a":[1,null],"b":"ı😀"},"generated_at":"2026-01-01T00:00:00.000Z","kind":"cve_list"}'),
    );
    expect(computePin(signer.publicKey)).toBe(
      `sha256:${sha256(Buffer.from(signer.publicKey.split("\n")[1], "base64"))}`,
    );
  });
});

describe("the streaming verifier", () => {
  const check = (parts, signature, key) => verifyStream(parts, signature, key, createHash("sha512"));

  it("accepts test 2 of RFC 8032", async () => {
    const seed = "4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb";
    const key = createPrivateKey({ key: hex(`302e020100300506032b657004220420${seed}`), format: "der", type: "pkcs8" });
    const signature = sign(null, hex("72"), key);
    expect(signature.toString("hex")).toMatch(/^92a009a9f0d4cab8/);
    expect(
      await check([hex("72")], signature, hex("3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c")),
    ).toBe(true);
  });

  it("agrees with Node on sound and on altered signatures", async () => {
    const agrees = async (parts, bit) => {
      const message = Buffer.concat(parts);
      const signature = sign(null, message, signer.privateKey);
      if (bit !== null) signature[bit >> 3] ^= 1 << (bit & 7);
      expect(await check(parts, signature, rawPublicKey(signer.publicKey))).toBe(
        verify(null, message, signer.publicKey, signature),
      );
    };
    await fc.assert(fc.asyncProperty(fc.array(fc.uint8Array()), fc.option(fc.nat(511), { freq: 3 }), agrees), {
      seed: 2,
      numRuns: 60,
    });
  });

  it("refuses a second spelling of a signature, and a key of small order", async () => {
    const signature = sign(null, hex("00"), signer.privateKey);
    const order = 2n ** 252n + 27742317777372353535851937790883648493n;
    const s = BigInt(`0x${Buffer.from(signature.subarray(32)).reverse().toString("hex")}`) + order;
    const respelt = Buffer.concat([signature.subarray(0, 32), hex(s.toString(16).padStart(64, "0")).reverse()]);
    expect(await check([hex("00")], respelt, rawPublicKey(signer.publicKey))).toBe(false);
    const identity = hex("01".padEnd(64, "0"));
    expect(await check([hex("00")], Buffer.concat([identity, Buffer.alloc(32)]), identity)).toBe(false);
  });
});
