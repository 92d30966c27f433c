import type { Layout } from "./layout.ts";

/** A link or a button of the site's own, shown or not. */
export interface Control {
  label: string;
  /** The path and query that it loads or posts to. Empty if there is none, or it is on another host. */
  target: string;
  /** It leads to a page, as opposed to running a script or submitting a form. */
  isLink: boolean;
  /** The names that the site's own code knows it by. */
  hooks: string;
  isShown: boolean;
  isChrome: boolean;
  isFooter: boolean;
  isHeading: boolean;
}

/** A field on show that is typed into. */
export interface Field {
  type: string;
  /** Its name, id and autocomplete hint. */
  hooks: string;
  /** -1 where there is no limit. */
  maxLength: number;
  /** It takes a string of digits. A field of the type `number` more often takes an amount. */
  isNumeric: boolean;
  isSearch: boolean;
  isInDialog: boolean;
}

export interface Outline {
  /** The title, and the headings on show. */
  headings: string[];
  /** The start of the text on show. */
  text: string;
  /** It has posts, or rows that lead somewhere. */
  hasList: boolean;
  isBusy: boolean;
  /** It loads again by itself, or has a form that only a script would send. */
  polls: boolean;
  hasCaptcha: boolean;
  /** Nothing in the document can change it any more. */
  isFinal: boolean;
}

export function listControls({ controls, textOf, isShown, isChrome }: Layout): Control[] {
  return controls.map((element) => {
    const href = element.getAttribute("href") ?? "";
    const isLink = !/^(#?$|javascript:)/.test(href);
    const { form } = element as HTMLButtonElement;
    const address = isLink ? href : (element.dataset.url ?? form?.getAttribute("action"));
    const url = address ? URL.parse(address, document.baseURI) : null;
    const label =
      element.ariaLabel || textOf(element) || element.title || element.getAttribute("value");
    return {
      label: (label ?? "").trim().slice(0, 100),
      target:
        url?.host === location.host
          ? (url.pathname + url.hash.slice(1) + url.search).slice(0, 4096)
          : "",
      isLink,
      hooks: [element.id, element.className, element.dataset.testid].join(" ").slice(0, 4096),
      isShown: isShown(element),
      isChrome: isChrome(element),
      isFooter: !!element.closest(
        "footer, [role=contentinfo], [id*=footer i], div[class*=footer i]",
      ),
      isHeading: !!element.closest("h1, h2, h3, h4"),
    };
  });
}

export function listFields({ all, isShown }: Layout): Field[] {
  const typed = /^(text|textarea|password|email|tel|number|search|url|date.*|time|month|week)$/;
  return all<HTMLInputElement>("input, textarea")
    .filter((input) => typed.test(input.type) && isShown(input))
    .map((input) => ({
      type: input.type,
      hooks: [input.name, input.id, input.getAttribute("autocomplete")].join(" ").slice(0, 4096),
      maxLength: input.maxLength,
      isNumeric: /tel|numeric|\\d|0-9/.test(input.type + input.inputMode + input.pattern),
      isSearch:
        /search/i.test(input.type + input.role + input.name + input.id) ||
        /^(q|s|query|filter)$/.test(input.name) ||
        !!input.closest("search, [role=search]"),
      isInDialog: !!input.closest("dialog, [role=dialog], [aria-modal=true]"),
    }));
}

export function outline({ all, textOf, isShown, inRow }: Layout, robotChecks: string): Outline {
  return {
    headings: [
      document.title,
      ...all("h1, h2, h3, legend").filter(isShown).slice(0, 5).map(textOf),
    ],
    text: (document.body?.innerText ?? "").slice(0, 6000).replace(/\s+/g, " ").trim(),
    hasList:
      all("article, [role=article]").filter(isShown).length > 1 ||
      all("a[href], time, td").some((element) => inRow(element) && isShown(element)),
    isBusy: all("[aria-busy=true], [role=progressbar]:not([aria-valuenow])").some(isShown),
    polls:
      all("meta[http-equiv=refresh i], form[method=post i]:not(:has(button, :not([type=hidden])))")
        .length > 0,
    hasCaptcha: all(robotChecks).some(isShown),
    isFinal:
      document.readyState === "complete" &&
      all("script, iframe, frame, meta[http-equiv=refresh i], [onload]").length === 0,
  };
}
