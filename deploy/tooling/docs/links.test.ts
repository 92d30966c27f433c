import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { scratchFolder } from "#test/scratch-folder";

const manual = readdirSync("docs", { recursive: true })
  .filter((path) => path.endsWith(".md"))
  .map((path) => join("docs", path));

function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(page, "utf8")), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** GitHub makes a heading's anchor from its words in lower case, with a hyphen for each space. */
function anchorsOf(page) {
  return tokensOf(page, "heading").map(({ text }) =>
    text
      .replace(/\]\(.*?\)/g, "")
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function relativeLinksOf(page) {
  return tokensOf(page, "link", "image")
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => {
      const [path, anchor] = href.split("#");
      return { href, anchor, file: path ? join(dirname(page), path) : page };
    });
}

function brokenLinksOf(page) {
  return relativeLinksOf(page)
    .filter(
      ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)),
    )
    .map(({ href }) => `${page}: ${href}`);
}

test("every relative link in the manual leads to a file, and to a heading if it names one", () => {
  expect(["README.md", "CHANGELOG.md", ...manual].flatMap(brokenLinksOf)).toEqual([]);
});

test("the index links every page", () => {
  const linked = relativeLinksOf("docs/README.md").map(({ file }) => file);
  expect(manual.filter((page) => !linked.includes(page))).toEqual(["docs/README.md"]);
});

test("a link to a missing file or heading is found, in a table too", () => {
  const folder = scratchFolder({
    "a.md": "[1](b.md#whats-new) [2](c.md)\n\n| x |\n| - |\n| [3](b.md#old) |\n",
    "b.md": "## What's `new`?\n",
  });
  const page = join(folder, "a.md");
  expect(brokenLinksOf(page)).toEqual([`${page}: c.md`, `${page}: b.md#old`]);
});
