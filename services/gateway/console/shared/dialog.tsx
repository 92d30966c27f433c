import { Modal, type ModalProps } from "@mantine/core";
import { useEffect } from "react";

/** A dialog that is open for as long as it is mounted, and then gives the focus back. */
export function Dialog(props: Omit<ModalProps, "opened">) {
  // Mantine gives it back only from a dialog that stays mounted. The opener is noted in an effect,
  // since by then a dialog that this one replaces has given the focus back.
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    // An opener goes with the thing that it removed.
    return () => (opener?.isConnected ? opener : document.querySelector("main"))?.focus();
  }, []);
  return <Modal opened closeOnClickOutside={false} {...props} />;
}
