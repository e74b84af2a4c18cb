import { MAX_QUERY_CHARACTERS, MAX_QUERY_DEPTH, MAX_QUERY_TERMS } from "../../limits.js";
import { formatCount } from "../../progress.js";
import { quote } from "../../records/text.js";
import { FIELD_NAMES, readTerm, type Value } from "./fields.js";
import { explainFilter, explainWord, FILTER_LIKE, opensFilter } from "./slips.js";
import { combine, type Query, type QueryOptions, queryError } from "./tree.js";

// query  = all { OR all }           all  = signed { [AND] signed }      signed = { NOT } primary
// primary = "(" query ")" | field ":" ( "(" query ")" | values ) | values
// The libraries for such queries misgroup AND and OR.

const keyword = (word: string, sign: string): RegExp => new RegExp(`${word}(?![^\\s()"“”„])|${sign}`, "iy");
const OR = keyword("or", "\\|\\|");
const AND = keyword("and", "&&");
const NOT = keyword("not", "-(?=[^\\s)-])");
/** White space, and punctuation that stands alone, as in "AT & T". */
const NOTHING = /(?:\s|(?!&&|\|\|)[^\p{L}\p{N}\s()"“”„*<>=]+(?=[\s)]|$))*/uy;
const SPACE = /\s*/y;
const OPEN = /\(/y;
const CLOSE = /\)/y;
const END = /\)|$/y;
/** Neither `std::string` nor `https://` opens a field. */
const FIELD = /([a-z][a-z_]*)(?::(?![:/\\])|(?=\s*[<>]|=))/iy;
const COMPARISON = /[<>]=?|=/y;
const QUOTED = /["“”„]([^"“”„]*)(["“”„]\*?)?/y;
const WORD = /(?:(?!&&|\|\|)[^\s()"“”„])+/y;
const LISTED_WORD = /(?:(?!&&|\|\|)[^\s()"“”„,])+/y;
const BRACKETED_RANGE = /\[\s*([^\s\]]+)\s+to\s+([^\s\]]+)\s*\]/iy;
const COMMA = /,\s*/y;

/** Throws invalid_query, with the position, for anything that is not a query. */
export function parseQuery(text: string, options: QueryOptions): Query {
  if (text.length > MAX_QUERY_CHARACTERS) {
    const problem = `a query may have ${formatCount(MAX_QUERY_CHARACTERS)} characters; shorten it`;
    throw queryError(problem, MAX_QUERY_CHARACTERS);
  }
  return new Parser(text, options).whole();
}

class Parser {
  private position = 0;
  private terms = 0;
  private depth = 0;

  constructor(
    private readonly text: string,
    private readonly options: QueryOptions,
  ) {}

  whole(): Query {
    const query = this.any(null);
    if (this.peek(CLOSE)) throw this.error('this ")" closes nothing; remove it');
    return query;
  }

  /** Inside `severity:( … )`, `field` is the field of every bare value. */
  private any(field: string | null): Query {
    const parts = [this.all(field)];
    while (this.take(OR)) parts.push(this.all(field));
    return combine("or", parts);
  }

  private all(field: string | null): Query {
    const parts = [this.signed(field)];
    while (this.take(NOTHING) && !this.peek(END) && !this.peek(OR)) {
      this.take(AND);
      parts.push(this.signed(field));
    }
    return combine("and", parts);
  }

  private signed(field: string | null): Query {
    this.take(NOTHING);
    const start = this.position;
    if (this.take(NOT)) return { kind: "not", part: this.nested(start, () => this.signed(field)) };
    if (this.peek(END)) throw this.error("a word is missing here");
    const operator = this.peek(OR) ?? this.peek(AND);
    if (operator) {
      throw this.error(`a word is missing before ${operator[0]}; to search for an operator, put it in quotes`);
    }
    const own = this.field() ?? field;
    return this.peek(OPEN) ? this.group(own) : this.values(own);
  }

  private group(field: string | null): Query {
    const start = this.position;
    this.take(OPEN);
    const query = this.nested(start, () => this.any(field));
    if (!this.take(CLOSE)) throw this.error('this "(" is never closed; add a ")"', start);
    return query;
  }

  private nested(start: number, read: () => Query): Query {
    if (++this.depth > MAX_QUERY_DEPTH) {
      throw this.error(`a query may nest ${MAX_QUERY_DEPTH} deep; use fewer parentheses`, start);
    }
    const query = read();
    this.depth--;
    return query;
  }

  private field(): string | undefined {
    const [whole = "", typed = ""] = this.peek(FIELD) ?? [];
    const name = whole.toLowerCase() === "cve:" ? "id" : typed.toLowerCase();
    if (this.options.fields && FIELD_NAMES.includes(name)) {
      this.take(FIELD);
      this.take(SPACE);
      return name;
    }
    const filter = this.peek(FILTER_LIKE);
    const problem = filter && explainFilter(filter, this.options);
    if (problem) throw this.error(problem);
    return undefined;
  }

  private values(field: string | null): Query {
    this.refuseFilterAsValue(field, "give that a value");
    const parts = [this.term(field)];
    while (field !== null && this.take(COMMA)) {
      this.refuseFilterAsValue(field, "remove the comma before it, since a space means AND");
      parts.push(this.term(field));
    }
    return combine("or", parts);
  }

  private refuseFilterAsValue(field: string | null, advice: string): void {
    const filter = field === null ? null : this.peek(FILTER_LIKE);
    if (!filter || !opensFilter(filter)) return;
    throw this.error(`${quote(filter[0])} would be read as a value of ${field}; ${advice}`);
  }

  private term(field: string | null): Query {
    const position = this.position;
    if (++this.terms > MAX_QUERY_TERMS) {
      throw this.error(`a query may have ${MAX_QUERY_TERMS} terms; split it into several`);
    }
    const comparison = field === null ? "" : (this.take(COMPARISON)?.[0] ?? "");
    this.take(SPACE);
    const value: Value = { position, comparison: comparison === "=" ? "" : comparison, text: this.value(field) };
    return readTerm(field, value, this.options);
  }

  private value(field: string | null): string {
    const start = this.position;
    const [, phrase, closing] = this.take(QUOTED) ?? [];
    if (phrase !== undefined && !closing) throw this.error("this quote is never closed; add a second", start);
    if (phrase !== undefined) return phrase + closing?.slice(1);
    const range = field === null ? null : this.take(BRACKETED_RANGE);
    if (range) return `${range[1]}..${range[2]}`;
    const word = this.take(field === null ? WORD : LISTED_WORD);
    if (!word) throw this.error(`${field} needs a value here`);
    const problem = this.options.fields ? explainWord(word[0], field) : undefined;
    if (problem) throw this.error(problem, start);
    return word[0];
  }

  /** Moves past a match of a sticky pattern, and gives it. */
  private take(pattern: RegExp): RegExpExecArray | null {
    const match = this.peek(pattern);
    if (match) this.position += match[0].length;
    return match;
  }

  private peek(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    return pattern.exec(this.text);
  }

  private error(problem: string, position = this.position): Error {
    return queryError(problem, position);
  }
}
