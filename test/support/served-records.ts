import { advisory, affected, breach, cve, gang, incident, lifecycle, news } from "./records.js";

const on = (day) => ({ published_at: `${day}T00:00:00.000Z` });
const score = (value) => ({ score: value, version: "3.1", vector: null, source: "cna" });

/** A small catalogue in which every route has an answer and every parameter tells records apart. */
export const SERVED_RECORDS = {
  cve: [
    cve("CVE-2021-44228", {
      ...on("2021-12-10"),
      title: 'Lookup in "log" messages: İstanbul, 日本語, 😀, a \\ and a\ttab',
      description: "Remote code execution.\nSecond line.",
      severity: "CRITICAL",
      cvss: score(10),
      epss: { score: "0.00005", percentile: "0.1", date: null },
      kev: true,
      exploit: true,
      modified_at: "2025-01-01T00:00:00.000Z",
      affected: [affected("Apache", "Log4j", { versionRange: "<2.15.0" })],
      gangs: ["lockbit"],
      advisories: ["ACME-SA:2024-01"],
    }),
    cve("CVE-2023-1000", {
      ...on("2023-06-02"),
      title: "Heap overflow in the VPN",
      severity: "HIGH",
      cvss: score(8.1),
      epss: { score: "0.9", percentile: "0.99", date: null },
      kev: true,
      affected: [affected("Fortinet", "FortiProxy"), affected("Fortinet", "FortiOS"), affected("Acme", "Anvil")],
    }),
    cve("CVE-2024-2000", {
      published_at: "2024-11-21T08:30:00.000Z",
      title: "Scripting in the console",
      severity: "LOW",
      cvss: score(3.1),
      affected: [affected("Acme", "Rocket")],
    }),
    cve("CVE-2024-3000", { status: "rejected", description: "A duplicate." }),
  ],
  advisory: [
    advisory("ACME-SA:2024-01", { ...on("2024-02-01"), title: "Logging update", cves: ["CVE-2021-44228"] }),
    advisory("ACME-SA-2022-09", { ...on("2022-09-01"), title: "Firmware update" }),
  ],
  news: [
    news("n1", { ...on("2021-12-11"), title: "A logging library is exploited", cves: ["CVE-2021-44228"] }),
    news("n2", { ...on("2024-03-01"), title: "Patch day" }),
  ],
  incident: [
    incident("i1", { ...on("2023-03-01"), victim: "Örnek Kargo", gang: "lockbit", country: "TR", sector: "Transport" }),
    incident("i2", {
      ...on("2024-03-01"),
      victim: "Sample Mill",
      gang: "akira",
      country: "DE",
      domain: "mill.example",
    }),
  ],
  breach: [
    breach("b1", { ...on("2023-04-01"), source: "kvkk", organisation: "Örnek Kargo", country: "TR" }),
    breach("b2", { ...on("2024-04-01"), source: "sec", organisation: "Sample Corp", country: "US" }),
  ],
  gang: [
    gang("lockbit", { cves: ["CVE-2021-44228"], incident_count: 1, last_seen_at: "2023-03-01T00:00:00.000Z" }),
    gang("akira", { incident_count: 1, last_seen_at: "2024-03-01T00:00:00.000Z" }),
  ],
  lifecycle: [lifecycle("anvil", { "2": false, "1": "2020-01-01" }), lifecycle("rocket", { "3": true })],
};

/** A path of each route, with the kind of its reply and the permission that it needs. */
export const SERVED_ROUTES = [
  ["cves", "cve_list", "Akış"],
  ["products", "product_list", "Akış"],
  ["advisories", "advisory_list", "Akış"],
  ["news", "news_list", "Akış"],
  ["incidents", "incident_list", "Akış"],
  ["breaches", "breach_list", "Akış"],
  ["gangs", "gang_list", "Akış"],
  ["lifecycles", "lifecycle_list", "Akış"],
  ["lifecycles/anvil", "lifecycle_detail", "Akış"],
  ["news/n1", "news_detail", "Akış"],
  ["incidents/i1", "incident_detail", "Akış"],
  ["breaches/b1", "breach_detail", "Akış"],
  ...["cves", "advisories", "news", "incidents", "breaches"].map((list) => [`stats/${list}?by=year`, "stats", "Akış"]),
  ["gangs/lockbit", "gang_detail", "Akış"],
  ["cves/CVE-2021-44228", "cve_detail", "Detay"],
  ["advisories/ACME-SA:2024-01", "advisory_detail", "Detay"],
  ["changes", "changes", "Değişiklikler"],
  ["snapshot", "snapshot", "Tam kopya"],
  ["release", "release", "any"],
  ["public-key", "public_key", "open"],
];
