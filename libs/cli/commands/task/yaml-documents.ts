import { Composer, type CST, type Document, Lexer, type LineCounter, Parser } from "yaml";

/** The parser keeps an object for each of these, so that a file's size alone does not bound its memory. */
const maxMarks = 500_000;
const maxDepth = 32;
const advice = "Check the indentation, and quote a value that starts with * or @ or holds a colon.";

/** What text that was pasted from a page or a chat has, and the parser's own words would not name. */
const pastedMarks: [RegExp, string][] = [
  [/^\s*```/, "This is a Markdown fence. Remove it, and the one at the end."],
  [/^\s*\/[/*]/, "A comment starts with #, in a JSON file too."],
  [/^[ -]*\u00a0|:\u00a0/, "This line has a no-break space. Type a plain one in its place."],
];

type Fault = (offset: number, message: string) => Error;
type Place = number | [start: number] | { offset: number };

/** A file's documents, one at a time. Unlike `parseAllDocuments`, it stops at the first fault. */
export function yamlDocuments(text: string, lines: LineCounter, fault: Fault): Iterable<Document> {
  // Its check for repeated keys takes quadratic time, and is left to the caller.
  const composer = new Composer({ uniqueKeys: false });
  let first: Error | undefined;
  // The composer has no option for this. It would gather an error for every bad character.
  Object.assign(composer, {
    onError(place: Place, _code: string, message: string) {
      const offset =
        typeof place === "number" ? place : "offset" in place ? place.offset : place[0];
      first ??= fault(offset, explainAt(text, offset, message));
      throw first;
    },
  });
  return composer.compose(withoutErrors(text, tokensOf(text, lines, fault), fault));
}

function* tokensOf(text: string, lines: LineCounter, fault: Fault): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let marks = 0;
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    marks += lexeme.length > 1 ? lexeme.split("\n", maxMarks + 1).length : 1;
    if (marks > maxMarks) {
      const limit = `${maxMarks.toLocaleString("en")} values, marks and lines`;
      throw fault(parser.offset, `The file is past the limit of ${limit}. Split it.`);
    }
    if (parser.stack.length > maxDepth)
      throw fault(parser.offset, `This is nested past the limit of ${maxDepth} levels. ${advice}`);
  }
  yield* parser.end();
}

function* withoutErrors(
  text: string,
  tokens: Iterable<CST.Token>,
  fault: Fault,
): Generator<CST.Token> {
  for (const token of tokens) {
    if (token.type === "error")
      throw fault(token.offset, explainAt(text, token.offset, token.message));
    yield token;
  }
}

function explainAt(text: string, offset: number, message: string): string {
  const start = text.slice(0, offset).lastIndexOf("\n") + 1;
  const [line = ""] = text.slice(start, start + 200).split("\n");
  return pastedMarks.find(([mark]) => mark.test(line))?.[1] ?? `${message}. ${advice}`;
}
