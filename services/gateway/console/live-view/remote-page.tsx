import { ActionIcon, Badge, Button, Group, Loader, Text } from "@mantine/core";
import { useDebouncedValue, useElementSize, useMediaQuery } from "@mantine/hooks";
import {
  ArrowLeft,
  Keyboard,
  Lock,
  type LucideIcon,
  RotateCw,
  TriangleAlert,
  X,
} from "lucide-react";
import { type Ref, useEffect, useRef } from "react";
import {
  FieldKind,
  Navigation,
  type SignIn,
  SignInPhase,
} from "#proto/errand/site/v1/sign_in_service";
import type { Send } from "./input-queue.ts";
import { KeyboardSink } from "./keyboard-sink.tsx";
import classes from "./live-view.module.css";
import { usePointer } from "./use-pointer.ts";

interface RemotePageProps {
  signIn: SignIn;
  canvas: Ref<HTMLCanvasElement>;
  send: Send;
}

/** An address bar, and under it the page, which takes the size that there is room for. */
export function RemotePage({ signIn, canvas, send }: RemotePageProps) {
  const sink = useRef<HTMLInputElement>(null);
  const wayIn = useRef<HTMLButtonElement>(null);
  const isLive = signIn.phase >= SignInPhase.LIVE;
  const stage = useRemoteSize(isLive, send);
  const isTouch = useMediaQuery("(pointer: coarse)", false, { getInitialValueInEffect: false });
  const inField = signIn.focus !== FieldKind.UNSPECIFIED;

  const pointer = usePointer(send, (byTouch) => {
    // Leaving the sink commits an input method's text, which must happen before the caret moves.
    if (sink.current?.value) sink.current.blur();
    if (!byTouch || inField) sink.current?.focus();
  });
  // On a phone, focus brings up the keyboard, so there it follows the page's own.
  const wantsKeys = !signIn.dialog && (isTouch ? inField : isLive);
  useEffect(() => (wantsKeys ? sink.current?.focus() : sink.current?.blur()), [wantsKeys]);

  const go = (value: Navigation) => () => send({ case: "navigate", value });
  return (
    <div className={classes.window}>
      <Group gap={4} p={6} wrap="nowrap">
        <Tool icon={ArrowLeft} label="Back" onClick={go(Navigation.BACK)} />
        <Tool icon={RotateCw} label="Reload" onClick={go(Navigation.RELOAD)} />
        <Origin signIn={signIn} />
        {isTouch && <Tool icon={Keyboard} label="Keyboard" onClick={() => sink.current?.focus()} />}
        {signIn.popup && (
          <Tool icon={X} label="Close the pop-up" onClick={go(Navigation.CLOSE_POPUP)} />
        )}
      </Group>
      <div ref={stage} className={classes.stage}>
        <canvas ref={canvas} role="img" aria-label="A live picture of the page" {...pointer} />
        {!isLive && <Loader className={classes.loader} />}
        <KeyboardSink
          ref={sink}
          secret={isTouch && signIn.focus === FieldKind.PASSWORD}
          send={send}
          onLeave={() => wayIn.current?.focus()}
        />
        {/* Escape is also pressed to close a page's menu, so it leads where the next key does no harm. */}
        <Button ref={wayIn} className={classes.wayIn} onClick={() => sink.current?.focus()}>
          Type in the page
        </Button>
      </div>
    </div>
  );
}

function useRemoteSize(isLive: boolean, send: Send) {
  const { ref, ...size } = useElementSize<HTMLDivElement>();
  const [width] = useDebouncedValue(Math.floor(size.width), 100);
  const [height] = useDebouncedValue(Math.floor(size.height), 100);
  useEffect(() => {
    if (isLive && width && height) send({ case: "resize", value: { width, height } });
  }, [isLive, width, height, send]);
  return ref;
}

/** Never cut short: the end of a host name is the part that says whose it is. */
function Origin({ signIn: { origin, site } }: { signIn: SignIn }) {
  const Icon = origin.startsWith("http:") ? TriangleAlert : Lock;
  return (
    <div className={classes.origin}>
      {origin && <Icon size={14} />}
      <Text component="output" aria-label="Current origin" size="sm" fw={600}>
        {origin || "No page"}
      </Text>
      {origin && !site?.origins.includes(origin) && <Badge color="yellow">Another site</Badge>}
    </div>
  );
}

function Tool({
  icon: Icon,
  label,
  onClick,
}: {
  icon: LucideIcon;
  label: string;
  onClick(): void;
}) {
  return (
    <ActionIcon
      variant="subtle"
      color="gray"
      size="lg"
      aria-label={label}
      title={label}
      onClick={onClick}
    >
      <Icon size={18} />
    </ActionIcon>
  );
}
