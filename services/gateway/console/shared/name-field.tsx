import { TextInput, type TextInputProps } from "@mantine/core";

/** The name of a task, site, project, channel or token. Their protos all set this length. */
export function NameField(props: TextInputProps) {
  return <TextInput label="Name" maxLength={100} {...props} />;
}
