import type { Ref } from "react";
import type { Send } from "./input-queue.ts";
import { chordOf } from "./keys.ts";
import classes from "./live-view.module.css";

interface SinkProps {
  ref: Ref<HTMLInputElement>;
  /** A phone's keyboard neither suggests nor learns what goes into a password field. */
  secret: boolean;
  send: Send;
  onLeave(): void;
}

/** An unseen field that takes the keyboard, input methods and paste, and passes all of it on. */
export function KeyboardSink({ ref, secret, send, onLeave }: SinkProps) {
  return (
    <input
      ref={ref}
      className={classes.sink}
      tabIndex={-1}
      type={secret ? "password" : "text"}
      aria-label="The site's page. Keys go to it; Escape leaves it."
      autoComplete="off"
      autoCapitalize="none"
      autoCorrect="off"
      spellCheck={false}
      onKeyDown={(event) => {
        // Safari ends a composition before the key that ended it, and marks that key with 229.
        if (event.nativeEvent.isComposing || event.keyCode === 229) return;
        if (event.key === "Escape") return onLeave();
        const chord = chordOf(event);
        if (!chord) return;
        event.preventDefault();
        send({ case: "key", value: chord });
      }}
      onInput={({ currentTarget: field, nativeEvent }) => {
        if (nativeEvent.isComposing) return send({ case: "compose", value: field.value });
        if (field.value) send(textInput(field.value));
        field.value = "";
      }}
      onCompositionEnd={({ currentTarget: field, data }) => {
        send(data ? { case: "insert", value: data } : { case: "compose", value: "" });
        field.value = "";
      }}
    />
  );
}

/** Short text is typed even when pasted, so that it fills a code's row of one-digit boxes. */
function textInput(value: string) {
  return { case: value.length <= 12 ? "type" : "insert", value } as const;
}
