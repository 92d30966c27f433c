/** Marks what was hidden, as "elements" or "text". The reader finds it, and says that the page was cut. */
export const setAsideAttribute = "data-errand-set-aside";

/**
 * Hides the excess of a huge page before Chromium lays it out. Layout takes about 3 kB for an element and
 * 100 bytes for a character, so a table of 50,000 rows would outgrow the page's memory before any of it
 * could be read. A form keeps all its fields.
 *
 * Runs in each document before the page's own scripts, so it uses nothing from outside itself.
 */
export function limitLayout(attribute: string): void {
  // Past the first limit only long runs of siblings are cut, which spares the pager and what else follows.
  const [softLimit, hardLimit, shortRun] = [70_000, 85_000, 50];
  const maxText = { inOneElement: 1_000_000, inAll: 3_000_000 };
  const maxHidden = 1000;
  const takesNoLayout = "head, script, style, noscript, select, textarea, datalist, svg, [hidden]";
  const all = document.getElementsByTagName("*");
  /** Empty until the page is huge. Then it has each element on show, with how much of its content is. */
  const shown = new Map<Node | null, { elements: number; hidden: number; characters: number }>();
  const countedText = new Map<Node, number>();
  let characters = 0;
  const watched = { childList: true, characterData: true, subtree: true };
  const shadowRoots = new Set<ShadowRoot>();
  /** Never less than the true number: what has left is taken off only when that could matter. */
  let elementsInRoots = 0;

  function hide(element: Element, kind: string): void {
    element.setAttribute(attribute, kind);
    (element as HTMLElement).style?.setProperty("display", "none", "important");
  }

  /** Says whether the element stays on show. */
  function judgeElement(element: Element): boolean {
    const parent = shown.get(element.parentNode);
    if (!parent || shown.has(element) || element.matches(takesNoLayout)) return false;
    if (element.hasAttribute(attribute)) return false;
    if (shown.size <= (parent.elements < shortRun ? hardLimit : softLimit)) {
      parent.elements++;
      shown.set(element, { elements: 0, hidden: 0, characters: 0 });
      return true;
    }
    hide(element, "elements");
    if (++parent.hidden === maxHidden && document.readyState === "loading") divertParser(element);
    return false;
  }

  /**
   * Hiding has a cost for each element too. So a copy takes the place of the element that the parser is
   * filling, and the rest of the list goes into the original, outside the document.
   */
  function divertParser({ parentElement: original }: Element): void {
    if (!original || original === document.body || original.closest("form")) return;
    if (original.querySelector("form, iframe")) return;
    const copy = original.cloneNode() as Element;
    while (original.firstChild && !copy.lastElementChild?.hasAttribute(attribute))
      copy.append(original.firstChild);
    original.replaceWith(copy);
    shown.delete(original);
  }

  function judgeText(text: Text): void {
    const parent = shown.get(text.parentNode);
    if (!parent) return;
    const counted = countedText.get(text) ?? 0;
    const room = Math.min(maxText.inOneElement - parent.characters, maxText.inAll - characters);
    const added = Math.min(text.length - counted, room);
    parent.characters += added;
    characters += added;
    countedText.set(text, counted + added);
    // An editor would save the wrapper with its text.
    if (text.length - counted - added < 1000 || text.parentElement?.isContentEditable) return;
    const [rest, wrapper] = [text.splitText(counted + added), document.createElement("span")];
    hide(wrapper, "text");
    rest.replaceWith(wrapper);
    wrapper.append(rest);
  }

  function judge(root: Node): void {
    const pending = [root];
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (node instanceof Text) judgeText(node);
      else if (
        node instanceof ShadowRoot ? judgeRoot(node) : node instanceof Element && judgeElement(node)
      ) {
        for (let child = node.lastChild; child; child = child.previousSibling) pending.push(child);
        if (node instanceof Element && node.shadowRoot) pending.push(node.shadowRoot);
      }
    }
  }

  function judgeRoot(root: ShadowRoot): boolean {
    if (!shown.has(root.host) || shown.has(root)) return false;
    shown.set(root, { elements: 0, hidden: 0, characters: 0 });
    return true;
  }

  /**
   * Nothing announces a shadow root, and a site's checks for robots would notice a wrapped `attachShadow`.
   * So roots are looked for when an element arrives, when its tag is defined, and as the page ends loading.
   */
  function watchRoots(top: Element): void {
    const pending: (Element | ShadowRoot)[] = [top];
    for (let tree = pending.pop(); tree; tree = pending.pop()) {
      const elements = [...(tree === top ? [top] : []), ...tree.querySelectorAll("*")];
      if (tree.getRootNode() !== document) elementsInRoots += elements.length;
      for (const { shadowRoot, localName } of elements) {
        if (localName.includes("-")) awaitDefinition(localName);
        if (!shadowRoot || shadowRoots.has(shadowRoot)) continue;
        shadowRoots.add(shadowRoot);
        observer.observe(shadowRoot, watched);
        pending.push(shadowRoot);
        if (shown.size > 0) judge(shadowRoot);
      }
    }
  }

  const tags = new Set<string>();
  function awaitDefinition(tag: string): void {
    if (tags.has(tag) || customElements.get(tag)) return;
    tags.add(tag);
    const hosts = () =>
      [document, ...shadowRoots].flatMap((tree) => [...tree.querySelectorAll(CSS.escape(tag))]);
    // Some names with a hyphen are reserved, and can never be defined.
    customElements.whenDefined(tag).then(
      () => lookAgainAt(hosts()),
      () => {},
    );
  }

  function lookAgainAt(elements: Element[]): void {
    for (const element of elements) watchRoots(element);
    limit(observer.takeRecords());
  }

  function hasTooManyElements(): boolean {
    const isOver = () => !!all.item(Math.max(0, softLimit - elementsInRoots));
    if (!isOver()) return false;
    elementsInRoots = 0;
    for (const root of shadowRoots) {
      if (root.isConnected) elementsInRoots += root.querySelectorAll("*").length;
      else shadowRoots.delete(root);
    }
    return isOver();
  }

  const isHuge = () =>
    hasTooManyElements() || (document.body?.textContent?.length ?? 0) > maxText.inOneElement;

  const isLarge = (node: Node) =>
    (node instanceof Element && node.hasAttribute(attribute)) ||
    (node.textContent?.length ?? 0) > 10_000;

  function limit(records: MutationRecord[]): void {
    const added = new Set<Node | null>(records.flatMap(({ addedNodes }) => [...addedNodes]));
    for (const node of added)
      if (node instanceof Element && node.isConnected && !added.has(node.parentNode))
        watchRoots(node);
    // What leaves the page makes room, so the count starts afresh once much may have left.
    if (shown.size > 0 && records.some(({ removedNodes }) => [...removedNodes].some(isLarge))) {
      shown.clear();
      countedText.clear();
      characters = 0;
    }
    if (shown.size > 0) {
      for (const { type, target, addedNodes } of records)
        for (const node of type === "characterData" ? [target] : addedNodes) judge(node);
    } else if (isHuge()) {
      shown.set(document, { elements: 0, hidden: 0, characters: 0 });
      judge(document.documentElement);
    }
    observer.takeRecords();
  }

  const observer = new MutationObserver(limit);
  observer.observe(document, watched);
  document.addEventListener("readystatechange", () => lookAgainAt([...document.children]));
}
