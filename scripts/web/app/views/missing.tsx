import { describeError } from "../../../../build/errors.js";
import type { OpenHost } from "../../protocol.js";
import { sentence } from "../format.js";
import { Heading } from "../parts/text.js";
import { listHref } from "../route.js";

export function NoSuchPage() {
  return (
    <>
      <Heading title="No such page" />
      <p>
        Check the address, or <a href="#/">go to the front page</a>.
      </p>
    </>
  );
}

export function BadAddress({ fault }: { fault: string }) {
  return (
    <>
      <Heading title="Nothing was searched" />
      <p>This address is ambiguous: {fault}.</p>
    </>
  );
}

export function NotFound({ host, id, error }: { host: OpenHost; id: string; error: unknown }) {
  return (
    <>
      <Heading title="Not found" />
      <p>{sentence(describeError(error))}</p>
      <p>
        {host.place === "static"
          ? "Your browser has checked this against the release's signed index."
          : "That is the server's word, and it is not signed."}{" "}
        It is no sign of safety: a record may be newer than this feed, or missing from its sources.
      </p>
      <p>
        <a href={listHref("search", { q: id })}>Search everything for it</a>
      </p>
    </>
  );
}
