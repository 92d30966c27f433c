import { useMutation } from "@connectrpc/connect-query";
import { Checkbox, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { SiteService } from "#proto/errand/site/v1/site_service";
import { isXUrl, xNotice } from "#sites/x";
import { FormDialog } from "../shared/form-dialog.tsx";
import { NameField } from "../shared/name-field.tsx";

/** People leave the scheme out, as they do in an address bar. */
const withScheme = (address: string) => (address.includes("://") ? address : `https://${address}`);

export function AddSite({ onClose }: { onClose(): void }) {
  const add = useMutation(SiteService.method.addSite, { onSuccess: onClose });
  const [address, setAddress] = useInputState("");
  const [name, setName] = useInputState("");
  const [origins, setOrigins] = useInputState("");
  const [isPublic, setPublic] = useInputState(false);
  const url = withScheme(address.trim());
  const host = URL.parse(url)?.hostname.replace(/^www\./, "");
  const submit = () =>
    add.mutate({
      url,
      name: name.trim() || host || address,
      public: isPublic,
      alsoOrigins: origins.match(/[^\s,]+/g)?.map(withScheme),
    });
  return (
    <FormDialog title="Add a site" action="Add" mutation={add} onSubmit={submit} onClose={onClose}>
      <TextInput
        label="Address"
        description="The page that tasks start from, such as your feed."
        placeholder="https://example.com/home"
        inputMode="url"
        autoCapitalize="none"
        required
        data-autofocus
        value={address}
        onChange={setAddress}
      />
      {isXUrl(url) && <Text size="sm">{xNotice}</Text>}
      <NameField placeholder={host} value={name} onChange={setName} />
      <TextInput
        label="Other origins"
        description="Only if its pages lead to other hosts. Separate them with commas."
        autoCapitalize="none"
        value={origins}
        onChange={setOrigins}
      />
      <Checkbox
        label="It is public, and needs no sign-in"
        checked={isPublic}
        onChange={setPublic}
      />
    </FormDialog>
  );
}
