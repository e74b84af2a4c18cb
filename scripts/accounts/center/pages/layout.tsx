import { Button, Notice } from "../../../web/shared/blocks.js";
import { renderDocument } from "../../../web/shared/document.js";
import { Main, SiteHeader, SkipLink } from "../../../web/shared/frame.js";
import { URLS } from "../urls.js";
import type { Page, Visit } from "../visit.js";
import { ASSET_VERSION } from "./assets.js";
import { PostForm, VisitContext } from "./controls.js";

const BROWSE = { href: "/", label: "Browse" };
const SECTIONS = [
  { href: URLS.keys, label: "API keys" },
  { href: URLS.organisations, label: "Organisations" },
  { href: URLS.settings, label: "Settings" },
];

/** A whole document. There is no visit when the request failed before the visitor was known. */
export function renderPage(page: Page, visit?: Visit): string {
  return renderDocument({
    title: `${visit?.refusal ? "Error: " : ""}${page.title} · sealfeed`,
    style: `${URLS.style}?v=${ASSET_VERSION}`,
    head: (
      <>
        <meta name="robots" content="noindex" />
        <script src={`${URLS.script}?v=${ASSET_VERSION}`} defer />
      </>
    ),
    body: (
      <VisitContext.Provider value={visit}>
        <SkipLink />
        <Header page={page} visit={visit} />
        <Main>
          {visit?.flash.notice && <Notice role="status">{visit.flash.notice}</Notice>}
          <div class={page.isNarrow ? "narrow" : undefined}>
            <h1>{page.title}</h1>
            {page.lead && <p class="muted">{page.lead}</p>}
            {visit?.refusal && (
              <Notice tone="danger" role="alert">
                {visit.refusal.message}
              </Notice>
            )}
            {page.body}
          </div>
        </Main>
      </VisitContext.Provider>
    ),
  });
}

function Header({ page, visit }: { page: Page; visit: Visit | undefined }) {
  const sections = SECTIONS.map((link) => ({ ...link, isCurrent: link.href === page.section }));
  return (
    <SiteHeader home="/" menuLabel="Account" links={visit?.account ? [BROWSE, ...sections] : []}>
      {visit?.account && (
        <>
          <span class="muted">{visit.account.name}</span>
          <PostForm action={URLS.signOut}>
            <Button small>Sign out</Button>
          </PostForm>
        </>
      )}
    </SiteHeader>
  );
}

export function problemPage(title: string, message: string): Page {
  const body = (
    <>
      <p role="alert">{message}</p>
      <p>
        <a href={URLS.keys}>Go to your account</a>
      </p>
    </>
  );
  return { title, isNarrow: true, body };
}
