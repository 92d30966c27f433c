import { create } from "@bufbuild/protobuf";
import { defuseRefs } from "#observation/refs";
import {
  type Block,
  BlockSchema,
  Cut,
  ItemSchema,
  ListEnd,
  ObservationSchema,
  PhraseKind,
} from "#proto/errand/browser/v1/observation";
import { hash } from "../hash.ts";
import { type DraftBlock, type DraftItem, marks } from "../in-page/draft.ts";
import { withoutSecrets } from "../links/secrets.ts";
import { addOutline } from "./add-outline.ts";
import type { Drafted } from "./draft-page.ts";
import type { PagedItem, PagedList } from "./follow-pages.ts";
import type { Refs } from "./refs.ts";
import { Room } from "./room.ts";

const cutKinds = {
  end: Cut.END,
  elements: Cut.ELEMENTS,
  text: Cut.TEXT,
  options: Cut.OPTIONS,
  frames: Cut.FRAMES,
};

const listEnds = {
  complete: ListEnd.COMPLETE,
  count: ListEnd.COUNT,
  deadline: ListEnd.DEADLINE,
  button: ListEnd.BUTTON,
};

const phraseKinds = {
  words: PhraseKind.UNSPECIFIED,
  time: PhraseKind.TIME,
  counter: PhraseKind.COUNTER,
  control: PhraseKind.CONTROL,
};

/** Joins a page's drafts into one observation, and numbers its refs in reading order. */
export function assemble(top: Drafted, list: PagedList, revision: string, refs: Refs) {
  const { url, title } = top.draft;
  const listEnd = list.end && listEnds[list.end];
  const pageRef = refs.ofUrl(url);
  const observation = create(ObservationSchema, {
    url,
    revision,
    listEnd,
    gapIndex: list.gapIndex,
    growsAtEnd: list.items[0]?.document.draft.growsAtEnd,
  });
  observation.title = `${defuseRefs(title)}[${pageRef}]`;
  const room = new Room(refs);
  for (const block of blocksOf(top, refs, room, [...list.items])) {
    if (block.rowId) block.rowId = hash(`${withoutSecrets(url)} ${block.rowId}`);
    observation.blocks.push(block);
  }
  observation.cuts = [...room.cuts].map((cut) => cutKinds[cut]);
  observation.cut = room.cuts.size > 0;
  observation.links = refs.links;
  observation.fingerprints = refs.fingerprints;
  observation.nextRef = refs.next;
  addOutline(observation, top);
  return observation;
}

/** All of `items`, whichever page each is from, stand where the first page has its own. */
function* blocksOf(
  document: Drafted,
  refs: Refs,
  room: Room,
  items: PagedItem[] = [],
): Generator<Block> {
  function* fitted(draftBlock: DraftBlock, from: Drafted) {
    for (const cut of from.draft.cuts) room.cuts.add(cut);
    const fitting = room.fit(draftBlock, from.draft.targets);
    if (!fitting) return;
    const block = finishBlock(fitting, from, refs, room);
    room.take(block);
    yield block;
  }
  for (const cut of document.draft.cuts) room.cuts.add(cut);
  const own = document.draft.blocks.filter(({ item }) => item);
  for (const block of document.draft.blocks) {
    if (room.isFull) return;
    const [only] = block.text.matchAll(marks);
    const frame = only?.[0] === block.text && document.frames.get(Number(only[1]));
    if (block.item) {
      const count = block === own.at(-1) ? items.length : Number(items[0]?.block === block);
      for (const item of items.splice(0, count)) yield* fitted(item.block, item.document);
    } else if (frame) yield* blocksOf(frame, refs, room, items);
    else yield* fitted(block, document);
  }
}

function finishBlock(
  { text, item, rowId }: DraftBlock,
  document: Drafted,
  refs: Refs,
  room: Room,
): Block {
  const write = (target: number): string => {
    if (!document.frames.has(target)) return refs.write(document, target);
    const frame = document.frames.get(target);
    if (!frame) return "(a frame that could not be read)";
    return [...blocksOf(frame, refs, room)]
      .map((block) => block.text.replaceAll("\n", " "))
      .join(" | ");
  };
  const lead = item && (item.permalink === undefined ? "[-]" : write(item.permalink));
  const body = defuseRefs(text).replace(marks, (_, target: string) => write(Number(target)));
  if (item) {
    const data = finishItem(item, document, refs);
    return create(BlockSchema, { text: `- ${lead} ${body}`, item: data, rowId });
  }
  // Only an item's line starts with a ref.
  return create(BlockSchema, { text: body.replace(/^( *- )(?=\[(\d+|-)\])/gm, "$1link"), rowId });
}

function finishItem(item: DraftItem, { draft }: Drafted, refs: Refs) {
  const linkOf = (index: number | undefined) => {
    const target = index === undefined ? undefined : draft.targets[index];
    return target && "url" in target ? { url: target.url, ref: refs.ofUrl(target.url) } : undefined;
  };
  return create(ItemSchema, {
    ...linkOf(item.permalink),
    text: item.text,
    phrases: item.phrases.map((phrase) => ({ ...phrase, kind: phraseKinds[phrase.kind] })),
    advertisement: item.advertisement,
    author: item.author && { name: item.author.name, ...linkOf(item.author.target) },
  });
}
