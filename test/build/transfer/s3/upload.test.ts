import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { HttpClient } from "../../../../build/transfer/http.js";
import { bucketAddress } from "../../../../build/transfer/s3/address.js";
import { Bucket } from "../../../../build/transfer/s3/bucket.js";
import { PART_BYTES, uploadFile } from "../../../../build/transfer/s3/upload.js";
import { TARGET, useBucket } from "../../../support/bucket.js";
import { tempFolder } from "../../../support/folders.js";
import { s3Error } from "../../../support/mock-s3.js";
import { Publisher, vulnerabilities } from "../../../support/publisher.js";

describe("a large file", () => {
  const bytes = randomBytes(2 * PART_BYTES + 5);
  const file = join(tempFolder({ large: bytes }), "large");
  const headers = { "content-type": "application/json" };
  const upload = (s3) => {
    const bucket = new Bucket(bucketAddress(TARGET, s3.url, s3.env), new HttpClient({ sleep: async () => {} }));
    return uploadFile(bucket, { path: "api/v1/intel/snapshot", file, headers, onSent() {} });
  };

  it("goes in parts", async () => {
    const s3 = await useBucket();
    await upload(s3);
    expect(s3.calls.filter(({ query }) => query.partNumber)).toHaveLength(3);
    expect(s3.objects.get("api/v1/intel/snapshot").bytes.equals(bytes)).toBe(true);
    expect(s3.objects.get("api/v1/intel/snapshot").headers).toEqual(headers);
  });

  it("leaves nothing behind when a part fails", async () => {
    const s3 = await useBucket();
    s3.intercept = ({ query }, proceed) => (query.partNumber === "2" ? s3Error(400, "BadDigest") : proceed());
    await expect(upload(s3)).rejects.toThrow(/BadDigest/);
    expect([s3.objects.size, s3.uploads.size]).toEqual([0, 0]);
  });

  it.each([
    [400, "RequestTimeout"],
    [200, "InternalError"],
    [200, "SlowDown"],
  ])("arrives though every request is first answered with %i %s", async (status, code) => {
    const [s3, seen] = [await useBucket(), new Set()];
    s3.intercept = (call, proceed) => {
      if (seen.has(JSON.stringify(call))) return proceed();
      seen.add(JSON.stringify(call));
      return s3Error(status, code);
    };
    await upload(s3);
    expect(s3.objects.get("api/v1/intel/snapshot").bytes.equals(bytes)).toBe(true);
    expect([seen.size, s3.calls.length]).toEqual([5, 10]);
  });

  it.each([
    [200, "InternalError", 5],
    [400, "InvalidRequest", 1],
  ])("fails if the store keeps answering %i %s, after %i attempts", async (status, code, attempts) => {
    const s3 = await useBucket();
    s3.intercept = () => s3Error(status, code);
    const message = expect.stringContaining(`${status} ${code}`);
    await expect(upload(s3)).rejects.toMatchObject({ code: "upload_failed", message });
    expect(s3.calls).toHaveLength(attempts);
  });

  it("that a killed publish left in parts is removed by the next", async () => {
    const s3 = await useBucket();
    s3.uploads.set("ours", { key: "api/v1/intel/snapshot" }).set("theirs", { key: "backups/large" });
    await s3.publish(await Publisher.of({ cves: vulnerabilities(1) }));
    expect([...s3.uploads.keys()]).toEqual(["theirs"]);
  });
});
