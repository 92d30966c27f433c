import type { DraftCut } from "../draft.ts";

/** More than an observation can hold, and little enough for the page's memory and the read's time. */
const maxBoxes = 100_000;
const maxCharacters = 4_000_000;
const maxTextLength = 1_000_000;
/** Of one `select`. */
export const maxOptions = 5000;

/** One pass over a document: how much of it has been taken, and what was left out. */
export class Look {
  readonly cuts = new Set<DraftCut>();
  /** The colour behind each element that has been asked about. */
  readonly backdrops = new Map<Element, string | undefined>();
  /** Left out for being transparent, as a section is until it fades in. */
  readonly transparent: Element[] = [];
  private boxes = 0;
  private characters = 0;

  /** Counts an element, if there is still room for one. */
  takesElement(): boolean {
    const hasRoom = this.boxes++ < maxBoxes && this.characters < maxCharacters;
    if (!hasRoom) this.cuts.add("end");
    return hasRoom;
  }

  /** As much of a text as there is room for. */
  take(text: string): string {
    const room = Math.min(maxTextLength, maxCharacters - this.characters);
    this.characters += Math.min(text.length, room);
    if (text.length <= room) return text;
    this.cuts.add("text");
    return room > 0 ? `${text.slice(0, room)}…` : "";
  }
}
