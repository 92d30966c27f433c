/** An answer with Errand's own lines under it. */
export function withNotes(answer: string, notes: string[]): string {
  // A fence that the answer left open would turn these lines into code.
  const fences = answer.match(/^ {0,3}```/gm)?.length ?? 0;
  const closed = notes.length > 0 && fences % 2 === 1 ? `${answer}\n\`\`\`` : answer;
  return [closed, ...notes.map((note) => `_${note}_`)].join("\n\n");
}
