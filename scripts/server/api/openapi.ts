import * as z from "zod";
import { API_PATH } from "../../../build/disk/paths.js";
import { packetSchema } from "../../../build/packet/schema.js";
import { advisoryRowSchema, cveRowSchema } from "../../../build/records/rows.js";
import { affectedSchema, RECORD_SCHEMAS } from "../../../build/records/schemas.js";
import { JSON_TYPE } from "../../../build/release/file-kinds.js";
import { ROUTES, type Route } from "../../../build/replies/routes.js";
import { VERSION } from "../../../build/version.js";
import { EXPIRES_HEADER, SAMPLE_HEADER } from "../context.js";
import { ERROR_STATUSES } from "../http/errors.js";
import type { Exchange } from "../http/exchange.js";
import { contentEtag, PUBLIC, sendBody } from "../http/send.js";

export const OPENAPI_PATH = "api/v1/openapi.json";
export const MCP_PATH = "api/v1/mcp";

const errorSchema = z.object({
  error: z.object({
    code: z.enum(Object.keys(ERROR_STATUSES)),
    message: z.string().describe("What was wrong, and what to do"),
  }),
});

const integerHeader = (description: string) => ({ description, schema: { type: "integer" } });
const QUOTA_HEADERS = {
  "X-RateLimit-Limit": integerHeader("The daily quota"),
  "X-RateLimit-Remaining": integerHeader("What is left of it"),
  "X-RateLimit-Reset": integerHeader("When it renews, in seconds since 1970"),
};
const DATA_HEADERS = {
  ETag: { schema: { type: "string" } },
  [EXPIRES_HEADER]: {
    description: "When the release that answered expires. After that it may lack newer threats",
    schema: { type: "string", format: "date-time" },
  },
  [SAMPLE_HEADER]: { description: "Sent only if the feed is a sample", schema: { const: "true" } },
};

let document: { bytes: Buffer; etag: string } | undefined;

export function answerOpenApi(exchange: Exchange): Promise<void> | undefined {
  if (!document) {
    const bytes = Buffer.from(JSON.stringify(describeApi()));
    document = { bytes, etag: contentEtag([bytes]) };
  }
  return sendBody(exchange, { type: JSON_TYPE, etag: document.etag, cacheControl: PUBLIC }, document.bytes);
}

export function describeApi(): object {
  const paths = Object.entries(ROUTES).map(([path, route]) => [
    `/${API_PATH}/${path}`,
    { get: describeOperation(path, route) },
  ]);
  return {
    openapi: "3.1.0",
    info: {
      title: "sealfeed",
      version: VERSION,
      description: `Public threat data, read-only, in signed packets. The same data is served to AI assistants by MCP at /${MCP_PATH}.`,
    },
    servers: [{ url: "/" }],
    paths: Object.fromEntries(paths),
    components: {
      securitySchemes: {
        apiKey: { type: "apiKey", in: "header", name: "x-api-key" },
        bearer: { type: "http", scheme: "bearer", description: "The same API key" },
      },
      schemas: namedSchemas(),
    },
  };
}

function describeOperation(path: string, route: Route): object {
  const { summary, access, kind } = route;
  const isOpen = access === "open";
  const needs = { open: "Needs no key.", any: "Needs any key." };
  const headers = { ...DATA_HEADERS, ...(isOpen ? {} : QUOTA_HEADERS) };
  return {
    // The routes that count share one kind of packet.
    operationId: kind === "stats" ? path.replace("/", "_") : kind,
    summary,
    description: access === "open" || access === "any" ? needs[access] : `Needs the permission ${access}.`,
    security: isOpen ? [] : [{ apiKey: [] }, { bearer: [] }],
    parameters: [...pathParameters(path), ...queryParameters(route)],
    responses: {
      200: {
        description: `A signed packet of kind ${kind}`,
        headers,
        content: jsonContent(packetName(kind)),
      },
      ...(path === "snapshot" ? { 206: { description: "The bytes that Range asked for", headers } } : {}),
      304: { description: "Unchanged since the ETag in If-None-Match", headers },
      ...Object.fromEntries(listErrorStatuses(path, isOpen).map((status) => [status, errorResponse(status)])),
    },
  };
}

function listErrorStatuses(path: string, isOpen: boolean): number[] {
  return [
    ...(isOpen ? [400, 503] : [400, 401, 403, 429, 503]),
    ...(path.includes("{") ? [404] : []),
    ...(path === "changes" ? [409, 410] : []),
    ...(path === "snapshot" ? [416] : []),
  ];
}

function errorResponse(status: number): object {
  const codes = Object.entries(ERROR_STATUSES).flatMap(([code, itsStatus]) => (itsStatus === status ? code : []));
  const headers = status === 429 || status === 503 ? { "Retry-After": integerHeader("Seconds to wait") } : undefined;
  return { description: `Refused: ${codes.join(", ")}`, headers, content: jsonContent("Error") };
}

function pathParameters(path: string): object[] {
  const name = /\{(\w+)\}/.exec(path)?.[1];
  return name === undefined ? [] : [{ name, in: "path", required: true, schema: { type: "string" } }];
}

function queryParameters({ parameters }: Route): object[] {
  return Object.entries(parameters.shape).map(([name, parameter]) => {
    const { $schema, description, ...schema } = z.toJSONSchema(parameter);
    return { name, in: "query", description, schema };
  });
}

function namedSchemas(): object {
  const named = { ...RECORD_SCHEMAS, affected: affectedSchema, cve_row: cveRowSchema, advisory_row: advisoryRowSchema };
  const registry = z.registry<{ id: string }>().add(errorSchema, { id: "Error" });
  for (const [name, schema] of Object.entries(named)) registry.add(schema, { id: pascalCase(name) });
  for (const { kind, data, documentedData = data } of Object.values<Route>(ROUTES)) {
    registry.add(packetSchema(kind, documentedData), { id: packetName(kind) });
  }
  // As "input", objects stay open to the fields that a later version may add.
  const { schemas } = z.toJSONSchema(registry, { io: "input", uri: referenceTo });
  return Object.fromEntries(Object.entries(schemas).map(([name, { $schema, $id, ...schema }]) => [name, schema]));
}

function jsonContent(name: string): object {
  return { [JSON_TYPE]: { schema: { $ref: referenceTo(name) } } };
}

function referenceTo(name: string): string {
  return `#/components/schemas/${name}`;
}

function packetName(kind: string): string {
  return `${pascalCase(kind)}Packet`;
}

function pascalCase(name: string): string {
  return name.replace(/(?:^|_)(.)/g, (_match, letter: string) => letter.toUpperCase());
}
