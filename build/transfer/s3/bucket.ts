import { hash } from "node:crypto";
import { AwsV4Signer } from "aws4fetch";
import { decodeXML } from "entities";
import { SealfeedError } from "../../errors.js";
import { MAX_RELEASE_BYTES } from "../../limits.js";
import { quote } from "../../records/text.js";
import { type HttpClient, type HttpResponse, readBody, TransientFailure } from "../http.js";
import { type BucketAddress, encodeComponent, encodeKey, isPlainKey } from "./address.js";

const CREDENTIALS_ADVICE = "check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN";
const ADVICE: Record<string, string> = {
  AccessDenied: "the credentials must be allowed to list the bucket, and to get, put and delete below the prefix",
  ExpiredToken: CREDENTIALS_ADVICE,
  InvalidAccessKeyId: CREDENTIALS_ADVICE,
  SignatureDoesNotMatch: CREDENTIALS_ADVICE,
  NoSuchBucket: "create the bucket, or check its name and the endpoint",
  NotImplemented: "the store must support conditional writes and multipart uploads",
  RequestTimeTooSkewed: "set this machine's clock",
};
/** These also come with a status that says nothing of the kind: 400 for the first, and 200 for the others. */
const TRANSIENT_CODES = ["RequestTimeout", "InternalError", "SlowDown", "ServiceUnavailable"];
const CONDITION_FAILURES = ["PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"];

/** What a store sends with an object: its type, encoding and caching. */
export type ObjectHeaders = Record<string, string>;

export interface StoredObject {
  bytes: Buffer;
  etag: string;
}

interface S3Request {
  method: "GET" | "PUT" | "POST" | "DELETE";
  /** Below the prefix. Absent when the request is about the bucket. */
  path?: string;
  query?: Record<string, string>;
  headers?: Record<string, string>;
  body?: Uint8Array | string;
  /** Error codes that are an answer, not a failure. */
  expected?: string[];
}

interface S3Reply {
  /** One of the expected codes, if the store did not do what was asked. */
  error: string | undefined;
  etag: string;
  body: Buffer;
}

/** The objects below one prefix, by their path there. */
export class Bucket {
  readonly name: string;
  private readonly signingKeys = new Map<string, ArrayBuffer>();

  constructor(
    readonly address: BucketAddress,
    private readonly client: HttpClient,
  ) {
    this.name = address.name;
  }

  async get(path: string): Promise<StoredObject | undefined> {
    const headers = { "cache-control": "no-cache" };
    const { error, body, etag } = await this.send({ method: "GET", path, headers, expected: ["NoSuchKey"] });
    return error ? undefined : { bytes: body, etag };
  }

  async put(path: string, body: Uint8Array, headers: ObjectHeaders): Promise<void> {
    await this.send({ method: "PUT", path, body, headers });
  }

  /** Writes an object only if it is still as it was `seen`. Gives whether it holds these bytes now. */
  async putIfUnchanged(
    path: string,
    body: Uint8Array,
    headers: ObjectHeaders,
    seen: StoredObject | undefined,
  ): Promise<boolean> {
    const condition: ObjectHeaders = seen ? { "if-match": seen.etag } : { "if-none-match": "*" };
    const request = { path, body, headers: { ...headers, ...condition }, expected: CONDITION_FAILURES };
    const { error } = await this.send({ method: "PUT", ...request });
    // A write whose reply was lost fails its own condition when it is repeated.
    return !error || (await this.get(path))?.bytes.equals(body) === true;
  }

  async remove(path: string): Promise<void> {
    await this.send({ method: "DELETE", path, expected: ["NoSuchKey"] });
  }

  /**
   * The objects whose path starts with `start`. An ETag is the hex MD5 of the bytes, unless they came in parts or the
   * store encrypts with a customer's key.
   */
  async *list(start: string): AsyncGenerator<[path: string, etag: string]> {
    const { prefix } = this.address;
    let query: Record<string, string> | undefined = { "list-type": "2", prefix: prefix + start };
    while (query) {
      const xml: string = (await this.send({ method: "GET", query })).body.toString();
      for (const element of findElements(xml, "Contents")) {
        const key = findText(element, "Key") ?? "";
        if (!key.startsWith(prefix + start) || key.endsWith("/") || !isPlainKey(key)) continue;
        const etag = (findText(element, "ETag") ?? "").replaceAll('"', "").toLowerCase();
        yield [key.slice(prefix.length), etag];
      }
      query = this.nextPage(xml, query);
    }
  }

  private nextPage(xml: string, query: Record<string, string>): Record<string, string> | undefined {
    if (xml.includes("<ListBucketResult") && findText(xml, "IsTruncated") !== "true") return undefined;
    const token = findText(xml, "NextContinuationToken");
    if (token && token !== query["continuation-token"]) return { ...query, "continuation-token": token };
    throw new SealfeedError(
      "download_failed",
      `${this.name}: the reply is not a listing of objects; check the endpoint`,
    );
  }

  urlOf(path: string): string {
    return `${this.address.url}/${encodeKey(this.address.prefix + path)}`;
  }

  /** The headers that authorise a request, with those given. They cover the body, so the store checks it too. */
  async sign(url: string, { method, headers, body = "" }: S3Request): Promise<Record<string, string>> {
    const signer = new AwsV4Signer({
      ...this.address.credentials,
      service: "s3",
      region: this.address.region,
      cache: this.signingKeys,
      method,
      url,
      headers: { ...headers, "x-amz-content-sha256": hash("sha256", body) },
    });
    return Object.fromEntries((await signer.sign()).headers);
  }

  private urlFor({ path, query = {} }: S3Request): string {
    const search = Object.entries(query).map(([name, value]) => `${name}=${encodeComponent(value)}`);
    const url = path === undefined ? `${this.address.url}/` : this.urlOf(path);
    return search.length > 0 ? `${url}?${search.join("&")}` : url;
  }

  send(request: S3Request): Promise<S3Reply> {
    const url = this.urlFor(request);
    const signed = { method: request.method, body: request.body, headers: () => this.sign(url, request) };
    return this.client.request(url, signed, (response) => this.readReply(request, response));
  }

  private async readReply({ method, path, expected = [] }: S3Request, response: HttpResponse): Promise<S3Reply> {
    const body = await readBody(response, MAX_RELEASE_BYTES);
    const reply = { error: undefined, etag: response.headers.etag ?? "", body };
    // A write can fail after its 200 has been sent.
    if (response.status < 300 && (method === "GET" || !body.includes("<Error>"))) return reply;

    const xml = body.toString();
    const code = findText(xml, "Code") ?? (response.status === 412 ? "PreconditionFailed" : "");
    if (expected.includes(code)) return { ...reply, error: code };
    const region = response.headers["x-amz-bucket-region"] ?? findText(xml, "Region");
    const advice =
      region && region !== this.address.region
        ? `set AWS_REGION to ${quote(region)}`
        : (ADVICE[code] ?? "check the endpoint, or try again later");
    const said = code && ` ${code} (${quote(findText(xml, "Message") ?? "")})`;
    const failure = new SealfeedError(
      method === "GET" ? "download_failed" : "upload_failed",
      `${this.name}: the store answered ${method} ${path ?? "/"} with ${response.status}${said}; ${advice}`,
    );
    const mayPass = response.status <= 400 && TRANSIENT_CODES.includes(code);
    throw mayPass ? new TransientFailure(`it answered ${response.status} ${code}`, undefined, failure) : failure;
  }
}

// S3's replies are flat, and escape all their text, so finding elements by name is all the parsing that they need.

/** What each element of this name holds, still as XML. */
export function findElements(xml: string, name: string): string[] {
  return xml
    .split(`<${name}>`)
    .slice(1)
    .map((rest) => rest.split(`</${name}>`, 1).join(""));
}

/** The text of the first element of this name. */
export function findText(xml: string, name: string): string | undefined {
  const [first] = findElements(xml, name);
  return first === undefined ? undefined : decodeXML(first);
}
