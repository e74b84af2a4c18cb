import { atomPath } from "../../build/packet/paths.js";
import { ATOM_TYPE, SUBSCRIPTIONS } from "../../build/replies/subscriptions.js";
import { renderDocument } from "./shared/document.js";
import { Main } from "./shared/frame.js";

// A static host sends no policy of its own, so the document carries it. Trusted Types make the browser refuse any
// attempt to turn text into markup; the one policy allowed gives only the worker's address.
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types worker",
].join("; ");

/** The one document, whose body the script replaces. Its addresses are relative, so that it works under any prefix. */
export function renderIndex({ style, script }: { style: string; script: string }): string {
  const head = (
    <>
      <meta http-equiv="Content-Security-Policy" content={POLICY} />
      <meta name="referrer" content="no-referrer" />
      {[...SUBSCRIPTIONS].map(([name, title]) => (
        <link rel="alternate" type={ATOM_TYPE} title={title} href={atomPath(name)} />
      ))}
      <script type="module" src={script} />
    </>
  );
  const body = (
    <Main>
      <p class="muted">
        Loading. These pages check signatures in your browser, so they need JavaScript and a web server: they do not
        open from a file.
      </p>
    </Main>
  );
  return renderDocument({ title: "sealfeed", style, head, body });
}
