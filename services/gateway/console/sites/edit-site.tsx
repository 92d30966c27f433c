import { useMutation } from "@connectrpc/connect-query";
import { Alert, Checkbox, Text } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { hasReason } from "#api/refusal";
import { type Site, SiteService } from "#proto/errand/site/v1/site_service";
import { placeErrors } from "../shared/field-errors.tsx";
import { FormDialog } from "../shared/form-dialog.tsx";
import { Explanation } from "../shared/problem.tsx";
import {
  AddressField,
  OriginsField,
  originsIn,
  PublicField,
  SelectorField,
  withScheme,
} from "./site-fields.tsx";

/** Sends only what differs from the site, so that an untouched field is never written back. */
export function EditSite({ site, onClose }: { site: Site; onClose(): void }) {
  const edit = useMutation(SiteService.method.editSite, {
    onSuccess: ({ unverified }) => !unverified && onClose(),
  });
  const otherOrigins = site.origins.filter((origin) => origin !== new URL(site.url).origin);
  const [shownOrigins] = useState(otherOrigins);
  const [address, setAddress] = useInputState(site.url);
  const [origins, setOrigins] = useInputState(shownOrigins.join(", "));
  const [selector, setSelector] = useInputState(site.itemSelector);
  const [isPublic, setPublic] = useInputState(site.public);
  const [forgetSignIn, setForgetSignIn] = useInputState(false);
  const [confirm, setConfirm] = useInputState(false);
  const unverified = edit.data?.unverified;
  const wouldLoseSignIn = hasReason(edit.error, "SIGN_IN_WOULD_BE_LOST");

  function submit() {
    const url = withScheme(address.trim());
    const typed = originsIn(origins).map((one) => URL.parse(one)?.origin ?? one);
    const kept = [...typed, URL.parse(url)?.origin];
    edit.mutate({
      site: site.id,
      url: url !== site.url || unverified ? url : undefined,
      addOrigins: typed.filter((origin) => !shownOrigins.includes(origin)),
      removeOrigins: shownOrigins.filter(
        (one) => !kept.includes(one) && site.origins.includes(one),
      ),
      public: isPublic === site.public ? undefined : isPublic,
      itemSelector: selector === site.itemSelector ? undefined : selector,
      forgetSignIn,
      confirm,
    });
  }

  const form = placeErrors(edit, ["url", "addOrigins", "removeOrigins", "itemSelector"]);
  return (
    <FormDialog
      title={`Edit ${site.name}`}
      action="Save"
      mutation={{ isPending: edit.isPending, error: wouldLoseSignIn ? undefined : form.error }}
      onSubmit={submit}
      onClose={onClose}
    >
      <AddressField error={form.errors.url} value={address} onChange={setAddress} />
      <OriginsField
        error={form.errors.addOrigins ?? form.errors.removeOrigins}
        value={origins}
        onChange={setOrigins}
      />
      <SelectorField error={form.errors.itemSelector} value={selector} onChange={setSelector} />
      <PublicField checked={isPublic} onChange={setPublic} />
      {(wouldLoseSignIn || forgetSignIn) && (
        <Alert color="yellow">
          <Text size="sm" mb="xs">
            Nothing is saved yet. The stored sign-in cannot go with a site that moves to another
            origin, gains another port or scheme, or becomes public.
          </Text>
          <Checkbox label="Wipe the sign-in" checked={forgetSignIn} onChange={setForgetSignIn} />
        </Alert>
      )}
      {unverified && (
        <Alert color="yellow">
          <Text size="sm" mb="xs">
            Saved, but the sign-in was not verified at this address. Errand has kept it: correct the
            address, or sign in again.
          </Text>
          <Explanation message={unverified.message} />
          {unverified.reason === "SIGN_IN_UNCLEAR" && (
            <Checkbox
              mt="xs"
              label="I am sure that it is signed in"
              checked={confirm}
              onChange={setConfirm}
            />
          )}
        </Alert>
      )}
    </FormDialog>
  );
}
