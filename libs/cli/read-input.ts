import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { refusal } from "#api/refusal";

/** The text of a file, or of standard input for "-". Stops reading as soon as it is past `maxBytes`. */
export async function readInput(path: string, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) break;
    }
  } catch (error) {
    throw refusal(
      "FILE_UNREADABLE",
      `Cannot read ${path} (${(error as NodeJS.ErrnoException).code}). Check the path.`,
    );
  }
  if (size > maxBytes) {
    throw refusal(
      "INVALID_REQUEST",
      `${path} is past the limit of ${maxBytes / 1024 / 1024} MiB. Use a smaller file.`,
    );
  }
  const bytes = Buffer.concat(chunks);
  if (!isUtf8(bytes)) {
    throw refusal("FILE_UNREADABLE", `${path} is not UTF-8 text. Save it as UTF-8, and try again.`);
  }
  return new TextDecoder().decode(bytes);
}
