// The functions in this folder are sent to the page one at a time, so each uses only its arguments.

export type Layout = ReturnType<typeof surveyLayout>;

/**
 * Tells what the site itself says from what its users wrote. An issue may be titled "Logout", and a
 * post may name any account, so neither is evidence of a sign-in.
 */
export function surveyLayout() {
  const roots: ParentNode[] = [document];
  for (const root of roots) {
    for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) roots.push(shadowRoot);
  }
  const all = <Found extends HTMLElement>(selector: string) =>
    roots.flatMap((root) => [...root.querySelectorAll<Found>(selector)]);
  const textOf = (node: Node) => (node.textContent ?? "").replace(/\s+/g, " ").trim();
  const isShown = (element: Element) =>
    innerWidth > 1 && element.checkVisibility({ visibilityProperty: true });
  const remembered = <Answer>(ask: (element: Element) => Answer) => {
    const answers = new Map<Element, Answer>();
    return (element: Element) =>
      answers.get(element) ?? (answers.set(element, ask(element)).get(element) as Answer);
  };
  /** Whether `test` holds for an element or for one that it is inside. */
  const within = (test: (element: Element) => boolean) => {
    const answers = new Map<Element | null, boolean>([
      [null, false],
      [document.body, false],
    ]);
    // A loop, since a script can nest elements deeper than calls can go.
    return (element: Element) => {
      const asked: Element[] = [];
      let at: Element | null = element;
      for (; at && !answers.has(at); at = at.parentElement) {
        asked.push(at);
        if (test(at)) break;
      }
      const answer = answers.get(at) ?? true;
      for (const one of asked) answers.set(one, answer);
      return answer;
    };
  };

  const landmarks = "header, nav, footer, [role=banner], [role=navigation], [role^=menu]";
  const isChrome = within(
    (element) =>
      element.matches(landmarks) ||
      (/nav|menu|dropdown|topbar|toolbar|masthead|footer/i.test(
        `${element.id} ${element.className}`,
      ) &&
        textOf(element).length < 500 &&
        !element.querySelector("main, article, h1")),
  );
  const shapeOf = remembered((element) => {
    const parts = [...element.children].flatMap((child) => [child, ...child.children]);
    return [
      element.tagName,
      element.classList[0],
      ...new Set(parts.map((part) => part.tagName)),
    ].join();
  });
  /** For each shape among a parent's children: how many have it, and whether most say more than a menu's entries do. */
  const runsIn = remembered((parent) => {
    const runs = [...Map.groupBy(parent.children, shapeOf)].map(([shape, members]) => {
      const wordy = members.filter((member) => members.length > 1 && textOf(member).length > 25);
      return [
        shape,
        { count: members.length, isWordy: wordy.length > members.length / 2 },
      ] as const;
    });
    return new Map(runs);
  });
  const runOf = (element: Element) => {
    const run = element.parentElement && runsIn(element.parentElement).get(shapeOf(element));
    const isDataRow = element.matches("tr, [role=row]") && element.children.length > 2;
    return run && run.count >= (isDataRow ? 2 : 3) && !isChrome(element) ? run : undefined;
  };
  const inRow = within((element) => runOf(element)?.isWordy ?? false);
  const isContent = within(
    (element) =>
      element.matches("article, [role=article], blockquote") ||
      inRow(element) ||
      (!!runOf(element) && !!element.closest("main, [role=main]")),
  );

  const controls = all(
    "a, button, summary, [role=button], [role=menuitem], input[type=submit]",
  ).filter((one) => !isContent(one));
  // A site's own header and footer are at the ends of its page.
  const maxAtEachEnd = 2000;
  controls.splice(maxAtEachEnd, controls.length - 2 * maxAtEachEnd);
  return {
    all,
    textOf,
    isShown,
    isChrome,
    inRow,
    isContent,
    controls,
  };
}
