import { hash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, it, onTestFinished, vi } from "vitest";
import { unpackInBrowser } from "../../../build/transfer/hosted/unpack.js";

it.each([
  ["HTTPS", crypto],
  ["plain HTTP, which lacks crypto.subtle", {}],
])("checks a file against its digest on %s", async (_, offered) => {
  vi.stubGlobal("crypto", offered);
  onTestFinished(() => vi.unstubAllGlobals());
  const file = { digest: hash("sha256", "leaf"), size: 4 };
  expect(Buffer.from(await unpackInBrowser(gzipSync("leaf"), file)).toString()).toBe("leaf");
  await expect(unpackInBrowser(gzipSync("loaf"), file)).rejects.toMatchObject({ code: "digest_mismatch" });
});
