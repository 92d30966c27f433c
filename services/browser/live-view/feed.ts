import { EventEmitter, once } from "node:events";
import { equals } from "@bufbuild/protobuf";
import { isOver } from "#api/watch-sign-in";
import { type SignIn, SignInSchema } from "#proto/errand/site/v1/sign_in_service";

const streamMs = 30_000;

/** A live sign-in as its watchers see it. Only the latest frame is held, so a slow watcher skips. */
export class Feed {
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private frame: Uint8Array | undefined;
  private viewers = 0;
  private lastViewerLeftAt: number | undefined;

  constructor(public signIn: SignIn) {}

  /** When someone last watched the frames, if anyone has. */
  get viewedAt(): number | undefined {
    return this.viewers > 0 ? performance.now() : this.lastViewerLeftAt;
  }

  update(change: Partial<SignIn>): void {
    const next = { ...this.signIn, ...change };
    if (isOver(this.signIn) || equals(SignInSchema, next, this.signIn)) return;
    this.signIn = next;
    if (isOver(next)) this.frame = undefined;
    this.changes.emit("change");
  }

  show(frame: Uint8Array): void {
    if (isOver(this.signIn)) return;
    this.frame = frame;
    this.changes.emit("change");
  }

  async *watch(frames: boolean, cancelled: AbortSignal) {
    const done = new AbortController();
    const { signal } = done;
    const stop = () => done.abort();
    const timer = setTimeout(stop, streamMs);
    cancelled.addEventListener("abort", stop);
    // Not in a `finally`: a generator whose reader has gone may never be resumed.
    signal.addEventListener("abort", () => {
      clearTimeout(timer);
      if (frames && --this.viewers === 0) this.lastViewerLeftAt = performance.now();
    });
    if (frames) this.viewers++;

    let sent: { signIn?: SignIn; frame?: Uint8Array } = {};
    while (!signal.aborted) {
      const { signIn } = this;
      const frame = frames ? this.frame : undefined;
      if (signIn === sent.signIn && frame === sent.frame) {
        await once(this.changes, "change", { signal }).catch(() => {});
        continue;
      }
      yield { signIn, frame: frame === sent.frame ? undefined : frame };
      sent = { signIn, frame };
      if (isOver(signIn)) stop();
    }
  }
}
