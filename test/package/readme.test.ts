import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, it } from "vitest";
import { makeZip } from "../support/archives.js";
import { tempFolder } from "../support/folders.js";
import { freshClone, launch, run } from "../support/npm.js";
import { osvRecord } from "../support/osv-feed.js";
import { mockFetching, OSV } from "../support/upstreams.js";

const README = readFileSync("README.md", "utf8");

it("takes each of the README's four users through it, on the sample", async () => {
  const [clone, prefix] = [await freshClone(), tempFolder()];
  const feed = join(clone, "feed");
  const env = {
    npm_config_prefix: prefix,
    PATH: join(prefix, "bin") + delimiter + process.env.PATH,
    SEALFEED_CACHE: tempFolder(),
    no_proxy: "*",
  };
  const blocks = [...README.matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block);
  expect(blocks).toHaveLength(7);
  const [start, fetch, ask, publish, serve, curl, carry] = blocks;

  // clone.test.ts runs `npm start` and `npm test`, and the suite for SeaweedFS publishes.
  const onSample = (start + publish + serve)
    .replace("sealfeed init", "$& --sample")
    .replace(/^(?:npm (?:start|test)|sealfeed (?:import|publish|serve)).*/gm, "");
  const printed = await run(clone, ["sh", "-ec", onSample], env);
  const [[pin], KEY] = [/sha256:\w+/.exec(printed), printed.trim().split("\n").at(-1)];
  expect(await run(feed, ["git", "status", "--porcelain", "--untracked-files=all", "."])).not.toMatch(
    /\.sealfeed|public/,
  );

  const mocks = await mockFetching({
    [`${OSV}/PyPI/all.zip`]: makeZip({ "a.json": osvRecord("PYSEC-1", "PyPI/acme") }),
  });
  const project = tempFolder({ "requirements.txt": "acme==1.0.0\n" });
  expect(await run(project, ["sh", "-ec", fetch], { ...env, ...mocks.env })).toContain("PYSEC-1");

  const server = await launch(feed, ["sealfeed", "serve", "--port", "0"], /Listening on \S+\n/, env);
  const [, url] = /Listening on (\S+)/.exec(server.output);
  const home = tempFolder({ "inventory.csv": "vendor,product,version\nApache,Log4j,2.14.1\n" });
  const follow = (block) => {
    const script = block.replace(/https:\/\/feed\.example|http:\/\/127\.0\.0\.1:8080/g, url).replace(/\bPIN\b/g, pin);
    return run(home, ["sh", "-ec", script], { ...env, KEY, SEALFEED_URL: url, SEALFEED_API_KEY: KEY });
  };
  const planned = /^Apache Log4j +2\.14\.1 +2\.15\.0 /m;

  expect(JSON.parse(await follow(curl)).manifest.data.items.map(({ id }) => id)).toContain("CVE-2021-44228");

  const answers = await follow(ask);
  expect(answers).toMatch(/^CVE-2021-44228 +CRITICAL/m);
  expect(answers).toMatch(planned);
  expect(readFileSync(join(home, "exploited.json"), "utf8")).toContain("CVE-2021-44228");

  expect(await follow(carry)).toMatch(planned);
  expect(await follow("sealfeed -C inside verify")).toContain(`Verified release 1 under ${pin}`);
});
