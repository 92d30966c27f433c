import { Text } from "@mantine/core";
import type { FileChange as Change } from "#proto/errand/approval/v1/action";
import { printable } from "#wording/printable";
import { Preview } from "./preview.tsx";

function countLines(text: string): string {
  const count = text.replace(/\n$/, "").split("\n").length;
  return count === 1 ? "1 line" : `${count.toLocaleString()} lines`;
}

/** Where a file is, and what would become of it. */
export function FileChange({ tool, change }: { tool: string; change: Change }) {
  return (
    <>
      <Text size="sm">In the project at {printable(change.workspacePath)}</Text>
      <Content tool={tool} change={change} />
    </>
  );
}

function Content({ tool, change: { text, oldText, append } }: { tool: string; change: Change }) {
  if (tool === "delete_file") return <Text size="sm">Errand keeps no copy of it.</Text>;
  if (tool === "save_file") return text && <Preview caption="The file on the site" text={text} />;
  if (oldText) return <Preview isFile caption="The part to change" before={oldText} text={text} />;
  if (!text) return <Text size="sm">{append ? "Nothing is added." : "It is left empty."}</Text>;
  const caption = `${append ? "To add at its end" : "All that it would hold"}: ${countLines(text)}`;
  return <Preview isFile caption={caption} text={text} />;
}
