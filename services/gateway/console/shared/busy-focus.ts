/**
 * A busy button is disabled, and the browser then drops its focus, so that the next Tab can leave its
 * dialog. This gives the focus back once the button is free, unless something else has taken it.
 */
export function keepFocusOnBusyButtons(): void {
  let busy: HTMLElement | undefined;
  new MutationObserver((changes) => {
    for (const { target } of changes) {
      if (!(target instanceof HTMLElement)) continue;
      if (target.hasAttribute("data-loading")) {
        if (target === document.activeElement) busy = target;
      } else if (target === busy) {
        busy = undefined;
        if (document.activeElement === document.body) target.focus({ preventScroll: true });
      }
    }
  }).observe(document.body, { subtree: true, attributeFilter: ["data-loading"] });
}
