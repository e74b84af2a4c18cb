import { advisory, affected, breach, cve, gang, incident, news } from "./records.js";

/** Text that would break out of XML, or be taken for markup. */
export const HOSTILE = `</title><script>alert("x")</script> ]]> &amp; <![CDATA[ <!-- 漏洞 😀`;
/** XML cannot hold these at all, and a mirror may be sent them. */
const UNWRITABLE = "\u0000\u0008\u001b\ufffe\uffff";
const text = HOSTILE + UNWRITABLE;

/** Records with such text in each field that an Atom entry shows, and records with nothing but an id. */
export const HOSTILE_RECORDS = {
  cve: [
    cve("CVE-2024-1001", { title: text, description: text, affected: [affected(text, text)] }),
    cve("CVE-2024-1002"),
  ],
  advisory: [advisory("ACME:1", { title: text, summary: text }), advisory("ACME-2", { published_at: null })],
  news: [
    news("a", { title: text, summary: text, publisher: text, url: 'https://news.example/?a="><b>&c=ç' }),
    news("b", { title: null, published_at: null, url: "javascript://news.example/%0aalert(1)" }),
  ],
  incident: [incident("a", { victim: text }), incident("b", { published_at: null })],
  breach: [breach("a", { organisation: text, summary: text, data_classes: [text] }), breach("b")],
  gang: [gang("egret", { name: text, description: text })],
};
