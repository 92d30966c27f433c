import { Text, VisuallyHidden } from "@mantine/core";
import { findDifference } from "#wording/difference";
import { printable } from "#wording/printable";
import classes from "./approvals.module.css";

interface PreviewProps {
  caption: string;
  /** Absent where the text is all new, or stays as it is. */
  before?: string;
  text: string;
  isFile?: boolean;
}

/** Text that a model wrote, in a frame so that it cannot pass for Errand's own words. */
export function Preview({ caption, before, text, isFile }: PreviewProps) {
  return (
    <figure className={classes.preview} data-file={isFile || undefined}>
      <Text component="figcaption" size="xs" c="dimmed">
        {caption}
      </Text>
      {/* A file may be long, so its frame scrolls, by keyboard too. */}
      <div dir="auto" tabIndex={isFile ? 0 : undefined}>
        {before === undefined ? printable(text) : <Change before={before} after={text} />}
      </div>
    </figure>
  );
}

/** Screen readers pass over `del` and `ins` in silence, so each is also named in words. */
function Change({ before, after }: { before: string; after: string }) {
  const { start, removed, added, end } = findDifference(printable(before), printable(after));
  return (
    <>
      {start}
      {removed && (
        <>
          <VisuallyHidden> removed: </VisuallyHidden>
          <del>{removed}</del>
        </>
      )}
      {added && (
        <>
          <VisuallyHidden> added: </VisuallyHidden>
          <ins>{added}</ins>
        </>
      )}
      {end && (removed || added) && <VisuallyHidden> unchanged: </VisuallyHidden>}
      {end}
    </>
  );
}
