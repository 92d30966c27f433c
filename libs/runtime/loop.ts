import { isOutage, maxFaults } from "./faults.ts";
import type { Log } from "./log.ts";

export interface Loop {
  /** Starts a pass now, or straight after the one under way. */
  wake(): void;
  /** Resolves when the pass under way has ended. */
  stop(): Promise<void>;
  /** Whether its latest passes have all met a fault. */
  isFailing(): boolean;
}

const retryMs = 1000;

/**
 * Repeats `pass`, which returns how many milliseconds to rest. A pass that throws is logged and retried.
 * A loop is never given up, since later work depends on it, so one that keeps failing is named in the status.
 */
export function startLoop(log: Log, name: string, pass: () => Promise<number>): Loop {
  let stopped = false;
  let isWoken = false;
  let faults = 0;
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

  async function tryPass(): Promise<number> {
    try {
      const restMs = await pass();
      faults = 0;
      return restMs;
    } catch (err) {
      if (!stopped) log.warn({ err }, `${name} failed and will be retried`);
      if (!isOutage(err)) faults++;
      return retryMs;
    }
  }

  const done = (async () => {
    while (!stopped) {
      isWoken = false;
      const restMs = await tryPass();
      if (restMs > 0 && !isWoken) await rest(restMs);
    }
  })();
  return {
    wake,
    isFailing: () => faults >= maxFaults,
    stop() {
      stopped = true;
      wake();
      return done;
    },
  };
}
