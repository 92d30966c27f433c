import { markColour } from "#policy/mark-colour";

/** JPEG shifts colours by about this much. */
const tolerance = 36;
/** A mark's badge is wider than this, and a speck of the page in the same colour is not. */
const runLength = 6;

/**
 * Where a picture's first mark is, as shares of its width and height. A page that has the marks'
 * colour can mislead this, which changes only where the picture is first scrolled to.
 */
export function findFirstMark(image: HTMLImageElement): { x: number; y: number } | undefined {
  const { naturalWidth: width, naturalHeight: height } = image;
  const canvas = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!canvas) return undefined;
  canvas.drawImage(image, 0, 0);
  const { data } = canvas.getImageData(0, 0, width, height);
  const isMarked = (pixel: number) =>
    markColour.every((part, index) => Math.abs((data[pixel * 4 + index] ?? 0) - part) < tolerance);
  // A badge is many rows high, so most rows can be skipped.
  for (let y = 0; y < height; y += 2) {
    for (let x = 0, run = 0; x < width; x++) {
      run = isMarked(y * width + x) ? run + 1 : 0;
      if (run === runLength) return { x: x / width, y: y / height };
    }
  }
  return undefined;
}
