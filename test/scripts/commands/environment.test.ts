import { describe, expect, it } from "vitest";
import { sealfeed } from "../../support/cli-in-process.js";
import { tempFolder } from "../../support/folders.js";
import { mockServer, serveFolder } from "../../support/mock-server.js";
import { Publisher, vulnerabilities } from "../../support/publisher.js";
import { serveFeed } from "../../support/server.js";

const publisher = await Publisher.of({ cves: vulnerabilities(1) }, { at: Date.now() });
const { pin } = publisher;
const OTHER_PIN = new Publisher().pin;
const run = (args, env, folder = tempFolder()) =>
  sealfeed(folder, args, { SEALFEED_CACHE: tempFolder(), no_proxy: "*", ...env });

describe.each([["search", "--from"], ["sync"], ["verify"]])("SEALFEED_API_KEY, for %s,", async (...command) => {
  const server = await serveFeed(publisher.paths);
  const ask = (url, SEALFEED_URL) =>
    run([...command, url, "--pin", pin], { SEALFEED_URL, SEALFEED_API_KEY: server.key });
  const expectNoKey = ({ requests }) => {
    expect(requests).not.toEqual([]);
    expect(JSON.stringify(requests)).not.toContain(server.key);
  };

  it("goes to the origin of SEALFEED_URL", async () => {
    expect((await ask(server.url, `${server.url}/api/v1/`)).status).toBe(0);
  });

  it("goes to no other host", async () => {
    const host = await serveFolder(publisher.paths.public);
    for (const own of [server.url, undefined, "", "nonsense", host.url.replace("http:", "https:")]) {
      expect((await ask(host.url, own)).status).toBe(0);
    }
    expectNoKey(host);
  });

  it("does not follow a redirect to another origin", async () => {
    const host = await serveFolder(publisher.paths.public);
    const { url } = await mockServer((req, res) => res.writeHead(302, { location: host.url + req.url }).end());
    expect((await ask(url, url)).status).toBe(0);
    expectNoKey(host);
  });

  it("is explained when another origin asks for it", async () => {
    const { status, stdout, stderr } = await ask(server.url, undefined);
    expect(status).toBe(1);
    expect(stdout + stderr).toMatch(/401.*sent only to the origin of SEALFEED_URL/);
    expect(stdout + stderr).toMatch(/Authorization: Bearer"\).*the permission Tam kopya/);
  });
});

describe("SEALFEED_PIN", () => {
  it.each(["sync", "verify"])("is what %s checks a named source against, unless --pin is given", async (command) => {
    const args = [command, publisher.paths.public];
    expect((await run(args, { SEALFEED_PIN: pin })).status).toBe(0);
    expect((await run(args, { SEALFEED_PIN: OTHER_PIN })).status).toBe(1);
    expect((await run([...args, "--pin", pin], { SEALFEED_PIN: OTHER_PIN })).status).toBe(0);
  });

  it("can raise a mirror's epoch, but another feed's does not displace its own pin", async () => {
    const mirror = tempFolder();
    await run(["sync", publisher.paths.public], { SEALFEED_PIN: pin }, mirror);
    for (const command of ["sync", "verify"]) {
      expect((await run([command], { SEALFEED_PIN: OTHER_PIN }, mirror)).status).toBe(0);
      expect((await run([command], { SEALFEED_PIN: `${pin}@2` }, mirror)).status).toBe(1);
      expect((await run([command, publisher.paths.public], { SEALFEED_PIN: OTHER_PIN }, mirror)).status).toBe(1);
    }
  });
});
