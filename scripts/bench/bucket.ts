import { hash } from "node:crypto";
import { createReadStream, linkSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { dirname, join } from "node:path";
import * as z from "zod";
import { feedPaths } from "../../build/disk/paths.js";
import { PART_BYTES } from "../../build/transfer/s3/upload.js";
import { type Cost, startSealfeed } from "./processes.js";

export const BUCKET_ADDRESS = "s3://feed";
const LISTING_PAGE = 10_000;

const uploadSchema = z.object({ written: z.array(z.string()), deleted: z.array(z.string()), bytes: z.number() });

/** What `publish` sends and removes. */
export type Upload = z.infer<typeof uploadSchema>;

/**
 * A mock of S3 on loopback, which only lists and reads. It follows the plan of `publish --dry-run` with hard links,
 * because uploading a whole feed would take longer than building it.
 */
export class MockBucket {
  private readonly keys = new Set<string>();
  private readonly server = createServer((request, response) => this.answer(request, response));

  constructor(
    private readonly folder: string,
    private readonly port: number,
  ) {
    // It must not keep a run that has failed from ending.
    this.server.listen(port, "127.0.0.1").unref();
  }

  /** Runs a command whose `s3://` addresses are this bucket. */
  async run(feed: string, ...args: string[]): Promise<Cost & { stdout: string }> {
    const env = { AWS_ACCESS_KEY_ID: "bench", AWS_SECRET_ACCESS_KEY: "bench", AWS_SESSION_TOKEN: "", no_proxy: "*" };
    const run = startSealfeed(feed, [...args, "--endpoint", `http://127.0.0.1:${this.port}`], { env });
    return { ...(await run.finish()), stdout: run.stdout };
  }

  async plan(feed: string): Promise<Upload> {
    const { stdout } = await this.run(feed, "publish", BUCKET_ADDRESS, "--dry-run", "--json");
    return uploadSchema.parse(JSON.parse(stdout));
  }

  async publish(feed: string): Promise<Upload> {
    const [upload, source] = [await this.plan(feed), feedPaths(feed).public];
    for (const key of [...upload.deleted, ...upload.written]) {
      if (this.keys.delete(key)) rmSync(join(this.folder, key));
    }
    for (const key of upload.written) {
      mkdirSync(dirname(join(this.folder, key)), { recursive: true });
      linkSync(join(source, key), join(this.folder, key));
      this.keys.add(key);
    }
    return upload;
  }

  private answer(request: IncomingMessage, response: ServerResponse): void {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://bucket");
    const key = decodeURIComponent(pathname.split("/").slice(2).join("/"));
    if (searchParams.has("uploads")) response.end("<ListMultipartUploadsResult/>");
    else if (searchParams.has("list-type")) response.end(this.list(searchParams));
    else if (this.keys.has(key)) this.send(key, response);
    else response.writeHead(404).end("<Error><Code>NoSuchKey</Code></Error>");
  }

  private send(key: string, response: ServerResponse): void {
    const file = join(this.folder, key);
    response.setHeader("content-length", statSync(file).size);
    if (key.endsWith(".gz")) response.setHeader("content-encoding", "gzip");
    createReadStream(file).pipe(response);
  }

  private list(query: URLSearchParams): string {
    const [prefix, start] = [query.get("prefix") ?? "", Number(query.get("continuation-token"))];
    const [keys, end] = [[...this.keys].filter((key) => key.startsWith(prefix)), start + LISTING_PAGE];
    const contents = keys.slice(start, end).map((key) => {
      const file = join(this.folder, key);
      const { size } = statSync(file);
      const etag = size > PART_BYTES ? "in-parts" : hash("md5", readFileSync(file));
      return `<Contents><Key>${key}</Key><ETag>${etag}</ETag><Size>${size}</Size></Contents>`;
    });
    const next = `<IsTruncated>${end < keys.length}</IsTruncated><NextContinuationToken>${end}</NextContinuationToken>`;
    return `<ListBucketResult>${next}${contents.join("")}</ListBucketResult>`;
  }
}
