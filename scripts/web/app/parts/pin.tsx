import { Card } from "../../shared/blocks.js";
import { feed } from "../feed/feed.js";
import { Await } from "./await.js";

/** The address of the site, without a closing slash. */
export function findBaseUrl(): string {
  return new URL(".", location.href).href.slice(0, -1);
}

/** The host's pin and, on a mirror, its publisher's. */
export function PinCard({ pin }: { pin: string }) {
  return (
    <Card title="The pin">
      <pre class="pin">{pin}</pre>
      <p class="muted">
        The pin names the key behind every signature here. It came from this same host, so at most it shows that the
        data is intact. To know who signed, compare it with a pin that the publisher gave you another way.
      </p>
      <Await answer={feed.publisher()}>
        {(publisher) =>
          publisher && (
            <>
              <p>
                {publisher.vouches
                  ? "This host is a mirror. The same release is signed by its publisher, whose pin is:"
                  : "This host says that it mirrors the publisher with this pin, which your browser has not checked:"}
              </p>
              <pre class="pin">{publisher.pin}</pre>
            </>
          )
        }
      </Await>
    </Card>
  );
}

export function HowToStart({ isServer }: { isServer: boolean }) {
  const base = findBaseUrl();
  const commands = [
    `export SEALFEED_FROM=${base} SEALFEED_PIN=PIN`,
    'sealfeed search "vendor:fortinet kev:true"',
    "sealfeed match inventory.csv",
  ];
  return (
    <Card title="Use it from a program">
      {isServer ? (
        <>
          <p>
            <a href="account">Create a free API key</a>, and ask about a product that you run:
          </p>
          <pre>{`curl -H "x-api-key: $KEY" "${base}/api/v1/intel/cves?vendor=fortinet&product=fortios"`}</pre>
          <p>
            An AI assistant takes the same key at the MCP address <code>{base}/api/v1/mcp</code>. Every route is in the{" "}
            <a href="api/v1/openapi.json">OpenAPI description</a>.
          </p>
        </>
      ) : (
        <>
          <p>With the publisher's pin, the command line reads this host as these pages do:</p>
          <pre>{commands.join("\n")}</pre>
          <p>For a whole copy that works offline:</p>
          <pre>{`sealfeed sync ${base} --pin PIN`}</pre>
        </>
      )}
    </Card>
  );
}
