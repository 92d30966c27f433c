import type { BrowserSettings } from "../settings.ts";
import { readAuthorities } from "./authorities.ts";

/** Chromium heeds only the last such list, so this one replaces Playwright's. */
const disabledFeatures = [
  // Playwright relies on these being off.
  "AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades",
  "PaintHolding",
  // These call the vendor, or search the local network.
  "AimEnabled",
  "AutofillServerCommunication",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PreconnectToSearch",
  "Translate",
  // Each context would start a renderer for an address bar that nobody sees.
  "InitialWebUI",
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxFullPopup",
  "WebUIOmniboxPopup",
  "WebUIReloadButton",
  // One spare renderer serves one context, so each new context would throw it away for another.
  "SpareRendererForSitePerProcess",
];

/**
 * Most pages are open for a second or two, too briefly for optimised code to repay its compiling. So V8
 * waits ten times as long as usual before it optimises a function.
 */
const lateOptimising = "--invocation-count-for-maglev=5000 --invocation-count-for-turbofan=30000";

export function switchesFor(settings: BrowserSettings): string[] {
  return [
    `--disable-features=${disabledFeatures.join(",")}`,
    "--disable-auto-reload",
    "--disable-quic",
    "--deny-permission-prompts",
    "--mute-audio",
    // Only the proxy looks names up.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    `--js-flags=--max-old-space-size=${settings.ERRAND_PAGE_MEMORY_MB} ${lateOptimising}`,
    ...(settings.ERRAND_XVFB ? [] : ["--window-position=-32000,-32000"]),
  ];
}

/** The Preferences file, which every context inherits. */
export function preferencesFor({ ERRAND_CA_FILE }: BrowserSettings): object {
  const off = { enabled: false };
  return {
    certificates: { ca_certificates: ERRAND_CA_FILE ? readAuthorities(ERRAND_CA_FILE) : [] },
    webrtc: { ip_handling_policy: "disable_non_proxied_udp" },
    // Chromium hands the last three to other programs without asking.
    policy: { url_blocklist: ["file://*", "mailto:*", "news:*", "snews:*"] },
    // Never preload: a page that was fetched ahead is shown without a request to stop.
    net: { network_prediction_options: 2 },
    alternate_error_pages: off,
    autofill: { profile_enabled: false, credit_card_enabled: false },
    credentials_enable_service: false,
    printing: off,
    site: { password_manager_leak_detection: false },
    safebrowsing: off,
    search: { suggest_enabled: false },
    translate: off,
  };
}
