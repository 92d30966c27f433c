/** The markup of the usual checks for robots. reCAPTCHA's badge stands on ordinary pages, and asks nothing. */
export const robotChecks = `:is([id*=captcha i], [class*=captcha i], iframe[src*=captcha i], [data-sitekey],
  #challenge-form, [id^=cf-], .cf-turnstile):not(.grecaptcha-badge, .grecaptcha-badge *)`;
