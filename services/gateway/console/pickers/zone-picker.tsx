import { Select } from "@mantine/core";
import { allZones, matchesZone } from "../shared/zones.ts";
import type { PickerProps } from "./choice.tsx";

const zones = allZones();

export function ZonePicker({ value, onChange }: PickerProps<string>) {
  return (
    <Select
      label="Time zone"
      searchable
      selectFirstOptionOnChange
      autoSelectOnBlur
      allowDeselect={false}
      spellCheck={false}
      nothingFoundMessage="No such zone. Try a large city nearby."
      // Hundreds of hidden options would be drawn again with every change of the form.
      comboboxProps={{ shadow: "md", keepMounted: false }}
      styles={{ dropdown: { padding: 4 } }}
      data={[...new Set([...zones, value])]}
      filter={({ options, search }) =>
        options.filter((option) => "value" in option && matchesZone(option.value, search))
      }
      value={value}
      onFocus={({ target }) => target.select()}
      onChange={(zone) => zone && onChange(zone)}
    />
  );
}
