import { type ComponentType, useEffect, useState } from "react";
import { Loading } from "./loaded.tsx";

export type OnDemand<Props = object> = ComponentType<Props> & { preload(): Promise<unknown> };

/** A component that loads when first shown. Not React's `lazy`: Suspense shows its fallback for at least 300 ms. */
export function onDemand<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): OnDemand<Props> {
  let Component: ComponentType<Props> | undefined;
  async function fetchComponent(): Promise<{ error?: unknown }> {
    try {
      Component = await load();
      return {};
    } catch (error) {
      return { error };
    }
  }
  function Deferred(props: Props) {
    const [loaded, setLoaded] = useState<{ error?: unknown } | undefined>(Component && {});
    useEffect(() => void (loaded ?? fetchComponent().then(setLoaded)), []);
    if (loaded?.error) throw loaded.error;
    return Component ? <Component {...props} /> : <Loading />;
  }
  return Object.assign(Deferred, { preload: fetchComponent });
}
