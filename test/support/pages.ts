import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { readWebFiles } from "../../build/feed/web-files.js";
import { changePolicy } from "../../scripts/accounts/policy.js";
import { openStore } from "../../scripts/accounts/store/open.js";
import { afterFile } from "./clean-up.js";
import { makeFeed } from "./feed.js";
import { mockServer } from "./mock-server.js";
import { startNginx } from "./nginx.js";
import { PAGE_RECORDS, PAGE_SOURCES } from "./page-records.js";
import { serveFeed } from "./server.js";

const PREFIX = "/some/prefix/";
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

/**
 * Serves a public/ folder as a plain host does, under a path prefix, and gives its address.
 * `replaced` maps a path inside the folder to the bytes to send in its place, and may be changed at any time.
 */
export async function staticHost(folder, { replaced = new Map(), missingStatus = 404 } = {}) {
  const { url } = await mockServer(async (request, response) => {
    const path = decodeURIComponent(request.url.slice(PREFIX.length)) || "index.html";
    const stored = request.url.startsWith(PREFIX) && (await readFile(join(folder, path)).catch(() => undefined));
    const bytes = replaced.get(path) ?? stored;
    if (!bytes) return response.writeHead(missingStatus).end("no such file");
    response.writeHead(200, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" }).end(bytes);
  });
  return url + PREFIX;
}

export function makePagesFeed() {
  return makeFeed(PAGE_RECORDS, { webFiles: readWebFiles(), sources: PAGE_SOURCES });
}

/** `serve`, with limits that a test's pace does not reach. */
export async function servePages(feed) {
  const store = await openStore(feed.paths);
  await changePolicy(store, (policy) => ({ ...policy, personal: { perMinute: 1e6, daily: 1e6 } }));
  await store.close();
  return serveFeed(feed.paths);
}

/** nginx with the documented file, moved below a path prefix and without TLS, as an offline site has it. Gives its address. */
export async function hostOnNginx(feed) {
  const replacements = {
    "/var/lib/sealfeed/public;": `${feed.paths.public}; if ($uri !~ ^${PREFIX}?) { return 404; }`,
    "# rewrite ^/feed$ /feed/": `rewrite ^${PREFIX.slice(0, -1)}$ ${PREFIX}`,
    "# rewrite ^/feed": `rewrite ^${PREFIX.slice(0, -1)}`,
  };
  const nginx = await startNginx("nginx-static.conf", replacements, { tls: false });
  afterFile(nginx.stop);
  return nginx.url + PREFIX;
}

/** Loads the pages afresh at a route, as a shared link does, and gives the text that they show. */
export async function visit(page, route) {
  await page.goto("about:blank");
  await page.goto(`./#/${route}`);
  return shownText(page);
}

/** Like `visit`, but keeps the pages if they are loaded. */
export async function moveTo(page, route) {
  await page.goto(`./#/${route}`);
  return shownText(page);
}

/** Does something that leads to another address, and gives that view's text. */
export async function follow(page, action) {
  const before = page.url();
  await action();
  await page.waitForURL((url) => url.href !== before);
  return shownText(page);
}

/** A string is the link's whole name. */
export function click(page, name) {
  return follow(page, () => page.getByRole("link", { name, exact: true }).first().click());
}

/** Types into a field, and presses Enter. */
export function enter(page, label, text) {
  return follow(page, async () => {
    await page.getByLabel(label, { exact: true }).fill(text);
    await page.keyboard.press("Enter");
  });
}

/** The view's text, once every part of it has loaded or failed. */
export async function shownText(page) {
  await page.waitForFunction(() => {
    return (
      document.querySelector("[data-address]")?.dataset.address === location.hash &&
      !document.querySelector("[aria-busy=true]")
    );
  });
  // The scroll position and the focus follow a frame later.
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  return page.locator("main").innerText();
}

/** Unfolds a list's counts and follows each, and each bar. Gives the number `shown` on it, and of the rows `found`. */
export async function followCounts(page, route) {
  await visit(page, route);
  for (const folded of [".facet:not([open]) > summary", "main button.fold[aria-expanded=false]"]) {
    await page.locator(folded).evaluateAll((all) => all.map((each) => each.click()));
    await page.waitForFunction(() => !document.querySelector("aside details[open] > summary:only-child"));
    await shownText(page);
  }
  const links = await page.locator("main a:has(.count), .timeline a").evaluateAll((all) =>
    all.map((link) => ({
      href: link.getAttribute("href"),
      shown: Number((link.ariaLabel?.split(": ")[1] ?? link.querySelector(".count").textContent).replace(/\D/g, "")),
    })),
  );
  // Only the totals are read. With the rest folded away, and a page of one row, little else is fetched.
  await page.locator(".all-filters, .extra").evaluateAll((all) => all.map((each) => each.removeAttribute("open")));
  return page.evaluate(async (followed) => {
    const isAwaited = () =>
      document.querySelector("[data-address]").dataset.address !== location.hash ||
      document.querySelector(".lead-part[aria-busy=true]");
    for (const link of followed) {
      location.hash = `${link.href}&limit=1`;
      while (isAwaited()) await new Promise((resolve) => setTimeout(resolve));
      link.found = Number.parseInt(document.querySelector("#outcome")?.textContent.replaceAll(",", ""), 10);
    }
    return followed;
  }, links);
}
