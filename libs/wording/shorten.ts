/** A longer text is cut at `maxLength`, and gets an ellipsis after that. */
export function shorten(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength).toWellFormed()}…` : text;
}
