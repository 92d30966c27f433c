import type { Log } from "./log.ts";

export interface Loop {
  /** Starts a pass now, or straight after the one under way. */
  wake(): void;
  /** Resolves when the pass under way has ended. */
  stop(): Promise<void>;
}

const retryMs = 1000;

/** Repeats `pass`, which returns how many milliseconds to rest. A pass that throws is logged and retried. */
export function startLoop(log: Log, name: string, pass: () => Promise<number>): Loop {
  let stopped = false;
  let isWoken = false;
  let endRest: (() => void) | undefined;

  async function rest(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      endRest = resolve;
      timer = setTimeout(resolve, ms);
    });
    clearTimeout(timer);
  }

  function wake(): void {
    isWoken = true;
    endRest?.();
  }

  const done = (async () => {
    while (!stopped) {
      isWoken = false;
      const restMs = await pass().catch((err: unknown) => {
        if (!stopped) log.warn({ err }, `${name} failed and will be retried`);
        return retryMs;
      });
      if (restMs > 0 && !isWoken) await rest(restMs);
    }
  })();
  return {
    wake,
    stop() {
      stopped = true;
      wake();
      return done;
    },
  };
}
