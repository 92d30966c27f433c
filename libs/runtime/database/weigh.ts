/**
 * What the items of one page may take. A message holds 4 MiB, and a service may add to each item on its
 * way. A page always has its first item, so that a list can be walked to its end.
 */
export const maxPageBytes = 1_500_000;

/** About what a value takes as JSON, which is the longer of the API's two encodings. Binary data is never listed. */
export function jsonBytesOf(value: unknown): number {
  if (typeof value === "string") return Buffer.byteLength(JSON.stringify(value));
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return 8;
  return Object.entries(value).reduce((sum, [key, one]) => sum + key.length + jsonBytesOf(one), 32);
}

/** How many of the items with these sizes, from the first on, make a page. */
export function countThatFit(sizes: number[]): number {
  let bytes = 0;
  const over = sizes.findIndex((size) => {
    bytes += size;
    return bytes > maxPageBytes;
  });
  return over < 0 ? sizes.length : Math.max(over, 1);
}
