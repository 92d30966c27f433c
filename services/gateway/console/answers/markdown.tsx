import { Fragment, memo, type ReactNode } from "react";
import {
  type Block,
  type Cell,
  type Inline,
  parseMarkdown,
  plainText,
} from "#wording/markdown-tree";
import { withoutReasonCode } from "../shared/console-words.ts";
import { AnswerLink } from "./answer-link.tsx";
import classes from "./markdown.module.css";

/** An answer, drawn from the tree that the follow rule reads, so that both see the same links. */
export const Markdown = memo(({ text }: { text: string }) => (
  <div className={classes.prose}>{inOrder(parseAnswer(text), drawBlock)}</div>
));

export const parseAnswer = (text: string) => parseMarkdown(text, decodeEntity);

/** The parts of an answer never move, so a part's place is its key. */
function inOrder<Part>(parts: Part[], drawPart: (part: Part) => ReactNode): ReactNode {
  return [...parts.entries()].map(([place, part]) => (
    <Fragment key={place}>{drawPart(part)}</Fragment>
  ));
}

function drawBlock(block: Block): ReactNode {
  switch (block.type) {
    case "line":
      return inOrder(block.children, drawInline);
    case "paragraph":
      return <p dir="auto">{inOrder(block.children, drawInline)}</p>;
    case "heading":
      return <h3 dir="auto">{inOrder(block.children, drawInline)}</h3>;
    case "quote":
      return <blockquote>{inOrder(block.blocks, drawBlock)}</blockquote>;
    case "preformatted":
      return <pre>{block.text}</pre>;
    case "rule":
      return <hr />;
    case "list": {
      const items = inOrder(block.items, (item) => <li>{inOrder(item, drawBlock)}</li>);
      return block.start === undefined ? <ul>{items}</ul> : <ol start={block.start}>{items}</ol>;
    }
    case "table":
      return drawTable(block.header, block.rows);
  }
}

function drawInline(node: Inline): ReactNode {
  switch (node.type) {
    case "text":
      return withoutReasonCode(node.text);
    case "code":
      return <code>{node.text}</code>;
    case "break":
      return <br />;
    case "link": {
      const isPlain = node.children.every(({ type }) => type === "text");
      const label = isPlain ? plainText(node.children) : inOrder(node.children, drawInline);
      return <AnswerLink href={node.href} label={label} />;
    }
    default:
      return <node.type>{inOrder(node.children, drawInline)}</node.type>;
  }
}

function drawTable(header: Cell[], rows: Cell[][]): ReactNode {
  const drawRow = (cells: Cell[], Tag: "th" | "td") => (
    <tr>
      {inOrder(cells, ({ children, align }) => (
        <Tag style={{ textAlign: align ?? "start" }}>{inOrder(children, drawInline)}</Tag>
      ))}
    </tr>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table scrolls, by keyboard too
    <table tabIndex={0}>
      <thead>{drawRow(header, "th")}</thead>
      <tbody>{inOrder(rows, (row) => drawRow(row, "td"))}</tbody>
    </table>
  );
}

/** The browser's parser is given one entity and nothing else. */
function decodeEntity(entity: string): string {
  return new DOMParser().parseFromString(entity, "text/html").body.textContent || entity;
}
