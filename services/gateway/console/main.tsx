import "@mantine/core/styles/baseline.css";
import "@mantine/core/styles/default-css-variables.css";
import "@mantine/core/styles/global.css";
import "./shell/touch-targets.css";
import { TransportProvider } from "@connectrpc/connect-query";
import { MantineProvider } from "@mantine/core";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { assertDefined } from "#api/assert-defined";
import { queryClient, transport } from "./session/api.ts";
import { spendLink } from "./session/spend-link.ts";
import { keepFocusOnBusyButtons } from "./shared/busy-focus.ts";
import { ignoreSecondClicks } from "./shared/second-click.ts";
import { listenForBack } from "./shared/way-back.ts";
import { App } from "./shell/app.tsx";
import { preloadOtherScreens, preloadScreen } from "./shell/preload.ts";
import { readableColors, theme } from "./shell/theme.ts";

const nonce = document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "";
// Where the scroll lock of Mantine's dialogs looks for it.
Object.assign(globalThis, { __webpack_nonce__: nonce });

ignoreSecondClicks();
keepFocusOnBusyButtons();

// With its code at hand, the first screen asks for its data as soon as it is drawn. That code imports
// this file's bundle, so a top-level await of it would never end.
void Promise.all([spendLink(), preloadScreen(location.pathname)]).then(([linkError]) => {
  listenForBack();
  draw(linkError);
  preloadOtherScreens();
});

function draw(linkError: unknown) {
  createRoot(assertDefined(document.getElementById("root"))).render(
    <MantineProvider
      theme={theme}
      cssVariablesResolver={readableColors}
      defaultColorScheme="auto"
      getStyleNonce={() => nonce}
    >
      <TransportProvider transport={transport}>
        <QueryClientProvider client={queryClient}>
          <App linkError={linkError} />
        </QueryClientProvider>
      </TransportProvider>
    </MantineProvider>,
  );
}
