// Loaded only for an advisory. marked only splits the text into tokens: no HTML is ever made, and a tag stays text.
import { Lexer, type MarkedToken, type Token } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { Table } from "../../shared/blocks.js";
import { Folded, OutsideLink } from "./text.js";

const BLOCKS_SHOWN = 8;
const ENTITIES = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: " " }));

export function Markdown({ text }: { text: string }) {
  const blocks = useMemo(() => Lexer.lex(text).filter(isStandard), [text]);
  return (
    <div class="markdown" dir="auto">
      <Folded items={blocks} first={BLOCKS_SHOWN} label="Read it all">
        {show}
      </Folded>
    </div>
  );
}

function show(tokens: readonly Token[]): ComponentChildren {
  return tokens.filter(isStandard).map(showToken);
}

/** Blank lines and link definitions show nothing. Only extensions give tokens that are not standard, and none is used. */
function isStandard(token: Token): token is MarkedToken {
  return token.type !== "def" && token.type !== "space";
}

function showToken(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "heading":
      return <h3>{show(token.tokens)}</h3>;
    case "paragraph":
      return <p>{show(token.tokens)}</p>;
    case "blockquote":
      return <blockquote>{show(token.tokens)}</blockquote>;
    case "list": {
      const items = token.items.map((item) => <li>{show(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table": {
      const rows = token.rows.map((row) => row.map((cell) => show(cell.tokens)));
      return <Table headings={token.header.map(({ text }) => text)} rows={rows} />;
    }
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "strong":
      return <strong>{show(token.tokens)}</strong>;
    case "em":
      return <em>{show(token.tokens)}</em>;
    case "del":
      return <del>{show(token.tokens)}</del>;
    case "link":
      return <OutsideLink url={token.href}>{token.text === "" ? token.href : show(token.tokens)}</OutsideLink>;
    // Showing it would be a request to another host.
    case "image":
      return <OutsideLink url={token.href}>Image{token.text && `: ${token.text}`}</OutsideLink>;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "escape":
      return token.text;
    case "text":
      return token.tokens
        ? show(token.tokens)
        : token.text.replace(/&(#?\w+);/g, (all, name) => ENTITIES.get(name) ?? all);
    default:
      return token.raw;
  }
}
