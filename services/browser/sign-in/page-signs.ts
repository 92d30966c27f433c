import { words } from "#sites/sign-in-words";
import type { Sign } from "../sites/sign-in-record.ts";
import type { Control, Field, Outline } from "./in-page/facts.ts";

/** What one document holds, as gathered by in-page/facts.ts. */
export interface PageFacts extends Outline {
  url: string;
  controls: Control[];
  fields: Field[];
}

/** A page that exists to ask or tell one thing has no more than these. */
const barePage = { controls: 8, characters: 600 };
/** With help texts and a footer, such a page can run to this. */
const shortPageCharacters = 2000;

/** The signs that a document shows by its own structure. */
export function signsOf(page: PageFacts): Sign[] {
  const shown = page.controls.filter(({ isShown }) => isShown);
  // A way to sign out counts while hidden, since it is usually in a closed menu. But some headers
  // hold both ways, and show the one that applies.
  const offersSignIn = shown.some((control) => control.isChrome && isSignIn(control));
  const found: [Sign, boolean][] = [
    ["sign-out-control", (offersSignIn ? shown : page.controls).some(isSignOut)],
    ["account-menu", shown.some(({ label }) => words.accountMenu.test(label))],
    ["password-field", page.fields.some(({ type }) => type === "password")],
    ["sign-in-control", shown.some(isSignIn) || asksWho(page)],
    ["second-factor", asksForSecondFactor(page)],
    ["possible-step", mayBeAStep(page)],
    ["captcha", page.hasCaptcha && isShort(page)],
    ["list", page.hasList],
    ["bare", isBare(page)],
    ["loading", page.isBusy || /^(loading\W*)?$/i.test(page.text)],
  ];
  return found.filter(([, present]) => present).map(([sign]) => sign);
}

export function isSignOut(control: Control): boolean {
  const { target, label, hooks } = control;
  if (leadsToContent(control)) return false;
  return (
    words.signOutTarget.test(target) ||
    words.signOutLabel.test(label) ||
    (control.isChrome && words.signOutHook.test(hooks))
  );
}

function isSignIn(control: Control): boolean {
  if (leadsToContent(control)) return false;
  return words.signInTarget.test(control.target) || words.signInLabel.test(control.label);
}

/** A title is whatever its author chose, in a heading or a breadcrumb as much as in a list. */
function leadsToContent({ isLink, isHeading, isChrome, target }: Control): boolean {
  if (!isLink) return false;
  const path = target.replace(/\?.*/, "");
  const namesAStep = words.signOutTarget.test(target) || words.signInTarget.test(target);
  // Some sites number their accounts or tenants: /u/1/logout.
  const isItem = words.itemTarget.test(namesAStep ? path.replaceAll(/\d/g, "") : target);
  return isItem || (isHeading && !isChrome);
}

/** Many sites ask for the password only on a second screen. */
function asksWho({ fields, headings }: PageFacts): boolean {
  return (
    fields.some(({ type, hooks }) => type === "email" || /\busername\b/.test(hooks)) &&
    headings.some((heading) => words.signInTitle.test(heading))
  );
}

const isShort = ({ hasList, text }: PageFacts) => !hasList && text.length < shortPageCharacters;

function isBare({ hasList, controls, text }: PageFacts): boolean {
  const count = controls.filter(({ isShown, isFooter }) => isShown && !isFooter).length;
  return !hasList && count <= barePage.controls && text.length <= barePage.characters;
}

const questionsOf = ({ fields }: PageFacts) => fields.filter(({ isSearch }) => !isSearch);

/** A page that plainly waits for a code, or for an approval on another device. */
function asksForSecondFactor(page: PageFacts): boolean {
  const inTheWay = questionsOf(page).filter(({ isInDialog }) => isInDialog || !page.hasList);
  const boxes = inTheWay.filter(({ maxLength }) => maxLength === 1);
  if (boxes.length >= 4) return true;
  if (inTheWay.length <= 2 && inTheWay.some(({ hooks }) => words.oneTimeField.test(hooks)))
    return true;
  if (!isBare(page)) return false;
  return asksForCode(page) || page.headings.some((heading) => words.secondFactor.test(heading));
}

/** The page's only question takes a few characters, or is named as a code is. */
function asksForCode(page: PageFacts): boolean {
  const [field, ...others] = questionsOf(page);
  if (!field || others.length > 0 || !/^(text|password|tel|number)$/.test(field.type)) return false;
  const isBrief = field.maxLength >= 4 && field.maxLength <= 10;
  const givesLength = isBare(page) && words.codeLength.test(page.text);
  return isBrief || givesLength || field.isNumeric || words.codeField.test(field.hooks);
}

/** A page with the shape of a step in a sign-in, which a small signed-in page can have too. */
function mayBeAStep(page: PageFacts): boolean {
  const { headings, text, url } = page;
  if (!isShort(page)) return false;
  const questions = questionsOf(page);
  if (questions.length === 1 && questions[0]?.type === "number") return true;
  if (asksForCode(page) || words.secondFactorUrl.test(new URL(url).pathname)) return true;
  if (headings.some((heading) => words.secondFactor.test(heading))) return true;
  if (!isBare(page)) return false;
  const asksOneThing = questions.length === 1;
  return (
    asksOneThing || page.polls || words.secondFactor.test(text) || words.maskedAddress.test(text)
  );
}
