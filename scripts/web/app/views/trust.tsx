import type { Host } from "../../protocol.js";
import { Card } from "../../shared/blocks.js";
import { findBaseUrl, PinCard } from "../parts/pin.js";
import { Heading } from "../parts/text.js";

const KEY_CHECK = "The host's signing key is certified by the root key that the pin names.";
const REFUSAL = "If any check fails, the page shows nothing of that data.";
const SIGNER =
  "Who signed. The key and these pages come from the same host as the data, so whoever controls it could replace all three.";
const TRUTH = "That a record is true. A signature shows only that it has not changed since it was signed.";

const ON_A_STATIC_HOST = {
  checked: [
    KEY_CHECK,
    "The release carries that key's Ed25519 signature, and every file of its index has the digest that leads back to it.",
    "Your browser answers each search from that index. So a list is complete, and “not found” is proved.",
    "A record has the digest that the index gives it, so it is this release's and no older one.",
    REFUSAL,
  ],
  unproved: [
    SIGNER,
    "That this release is the newest. It only cannot be passed off as current once it has expired.",
    TRUTH,
  ],
};

const ON_A_SERVER = {
  checked: [
    KEY_CHECK,
    "Every reply carries that key's Ed25519 signature.",
    "Each reply is of the expected kind, and answers the very question that was asked.",
    REFUSAL,
  ],
  unproved: [
    SIGNER,
    "That a record is the latest: an older reply still has a valid signature.",
    "That a missing record does not exist. Errors are not signed.",
    TRUTH,
  ],
};

export function TrustView({ host }: { host: Host }) {
  const { checked, unproved } = host.place === "static" ? ON_A_STATIC_HOST : ON_A_SERVER;
  const verify = `sealfeed verify ${findBaseUrl()} --pin PIN`;
  return (
    <>
      <Heading title="How these pages verify" />
      <p class="muted">Your browser checks the data before showing it. This is what that does and does not prove.</p>
      <div class="columns">
        <Card title="What is checked">
          <Points texts={checked} />
        </Card>
        <Card title="What it does not prove">
          <Points texts={unproved} />
        </Card>
        <PinCard pin={host.pin} />
        <Card title="Check it for yourself">
          <p>
            With a pin from the publisher, this checks the release and its whole log without relying on these pages. Of
            the records' detail files it checks only a sample:
          </p>
          <pre>{verify}</pre>
          <p>To check every one of them, with a request for each:</p>
          <pre>{verify} --all</pre>
          {host.place !== "static" && (
            <p class="muted">
              A server also asks for an API key, which the command takes from SEALFEED_API_KEY once SEALFEED_URL is this
              server's address.
            </p>
          )}
        </Card>
      </div>
    </>
  );
}

function Points({ texts }: { texts: string[] }) {
  return (
    <ul class="points">
      {texts.map((text) => (
        <li key={text}>{text}</li>
      ))}
    </ul>
  );
}
