import { followAdapter, handleAt } from "#sites/adapter";
import { methodSelector } from "../../links/method-links.ts";
import { boxOf } from "../dom/box-of.ts";
import { accessibleName, identityOf, itemTextOf } from "../dom/control-identity.ts";
import { controlRole, controlState, fieldKind, isSecretField } from "../dom/controls.ts";
import { followControls } from "./follow-controls.ts";
import { isSearchField, isSubmitButton, type Submission, submissionOf } from "./forms.ts";
import { valueIn } from "./values.ts";

/** What a control is by its markup. No word of its label counts, so it is the same in any language. */
type Trait =
  | "tab"
  | "disclosure"
  | "paging"
  | "search-field"
  | "editable"
  | "checkable"
  | "submit"
  | "secret"
  /** A menu's item, a toggle, or another control that is made to change something. */
  | "command";

/** A control as the browser sees it. All of it must be the same again just before dispatch. */
export interface ControlFacts {
  /** The address of the page. */
  url: string;
  /** The origin of the control's own document, which may be a frame's. */
  origin: string;
  identity: string;
  /** Its place among the controls with this identity, and how many they are. */
  twins: [index: number, count: number];
  role: string;
  name: string;
  state: string[];
  /** What a field holds. Empty for a secret. */
  value: string;
  traits: Trait[];
  /** The item that it belongs to. */
  item: string;
  /** Where it leads, if it is a link. */
  href?: string;
  /** Its markup says that it sends a POST or the like. */
  hasMethod: boolean;
  form?: Submission;
  /** Set for the Follow control of the account whose profile this page is. */
  follow?: { handle: string; count: number };
}

const commands = `[role^=menuitem], [role=menu] *, [role=option], [aria-pressed], [type=reset], ${methodSelector}, ${followAdapter.selectors.followControl}`;
const checkables = "input[type=checkbox], input[type=radio], [aria-checked]";
const disclosures = "summary, [aria-expanded], [aria-haspopup]:not([aria-haspopup=false])";

export function describe(node: Element): ControlFacts {
  const box = boxOf(node);
  const identity = identityOf(node);
  const twins = twinsOf(node, identity);
  const offers = followControls().filter(({ state }) => state === "not-following");
  const handle = offers.some((offer) => offer.node === node) && handleAt(location.href);
  return {
    url: location.href,
    origin,
    identity,
    twins: [twins.indexOf(node), twins.length],
    role: fieldKind(node) ?? (box && controlRole(box)) ?? roleWithoutMarkup(node),
    name: accessibleName(node),
    state: controlState(node),
    value: valueIn(node),
    traits: traitsOf(node),
    item: itemTextOf(node),
    href: box?.url,
    hasMethod: node.matches(methodSelector),
    form: submissionOf(node),
    follow: handle ? { handle, count: offers.length } : undefined,
  };
}

/** For a link, a field that its label stands in for, or an element that only a handler makes a control. */
function roleWithoutMarkup(node: Element): string {
  if (node instanceof HTMLInputElement) return node.type;
  return node.role || (node.matches("a[href]") ? "link" : "button");
}

function twinsOf(node: Element, identity: string): Element[] {
  const root = node.getRootNode() as ParentNode;
  return [...root.querySelectorAll(CSS.escape(node.localName))].filter(
    (other) =>
      other.textContent === node.textContent &&
      other.checkVisibility() &&
      identityOf(other) === identity,
  );
}

function traitsOf(node: Element): Trait[] {
  const isLink = node instanceof HTMLAnchorElement && /^https?:/.test(node.href);
  // Clicking a link goes to its address, whatever else the link calls itself.
  const leadsAway = isLink && node.href.split("#")[0] !== location.href.split("#")[0];
  const staysOnSite = !isLink || node.origin === location.origin;
  const traits: Record<Trait, boolean> = {
    tab: node.role === "tab" && staysOnSite,
    disclosure: node.matches(disclosures) && !leadsAway,
    paging: isLink && staysOnSite && isPagingLink(node),
    "search-field": isSearchField(node),
    editable: node.matches(":read-write"),
    checkable: node.matches(checkables),
    submit: isSubmitButton(node),
    secret: isSecretField(node),
    command: node.matches(commands),
  };
  return (Object.keys(traits) as Trait[]).filter((trait) => traits[trait]);
}

/** Marked as the next or previous page, or this very address with another page number. */
function isPagingLink(link: HTMLAnchorElement): boolean {
  const unpaged = (address: string) => {
    const url = new URL(address);
    for (const name of ["page", "p", "offset", "start"]) url.searchParams.delete(name);
    return url.pathname.replace(/\/(page\/\d+\/?)?$/, "") + url.search;
  };
  const isOtherPage = link.pathname + link.search !== location.pathname + location.search;
  return (
    link.matches("[rel~=next], [rel~=prev]") ||
    (isOtherPage && unpaged(link.href) === unpaged(location.href))
  );
}
