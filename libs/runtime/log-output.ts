import { writeSync } from "node:fs";
import type { DestinationStream } from "pino";

/** Nothing ever changes it, so waiting on it is a sleep that blocks. */
const neverChanged = new Int32Array(new SharedArrayBuffer(4));

/**
 * Writes each line at once, so that a crash loses none. A line that cannot be written, as on a full
 * disk, is dropped: no service may stop for its log.
 */
export function logOutput(descriptor: number): DestinationStream {
  let isMidLine = false;
  return {
    write(line) {
      const bytes = Buffer.from(isMidLine ? `\n${line}` : line);
      const written = writeWhatFits(descriptor, bytes);
      if (written > 0) isMidLine = written < bytes.length;
    },
  };
}

function writeWhatFits(descriptor: number, bytes: Buffer): number {
  let written = 0;
  while (written < bytes.length) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") break;
      // A pipe's reader is behind.
      Atomics.wait(neverChanged, 0, 0, 10);
    }
  }
  return written;
}
