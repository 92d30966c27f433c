import { useMutation } from "@connectrpc/connect-query";
import { Button, Group, List, Stack, Text } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useEffect } from "react";
import { type Site, type SiteItem, SiteService } from "#proto/errand/site/v1/site_service";
import { Dialog } from "../shared/dialog.tsx";
import { placeErrors } from "../shared/field-errors.tsx";
import { Form } from "../shared/form.tsx";
import { Problem } from "../shared/problem.tsx";
import { SelectorField } from "./site-fields.tsx";

const itemsShown = 20;

/** The items that a run would find on the entry page, with the site's selector or one on trial. */
export function PreviewItems({ site, onClose }: { site: Site; onClose(): void }) {
  // A mutation, so that the site is loaded only when the owner asks, and never by a refresh.
  const { mutate: read, ...reading } = useMutation(SiteService.method.readSite);
  const save = useMutation(SiteService.method.editSite, { onSuccess: onClose });
  const [selector, setSelector] = useInputState(site.itemSelector);
  useEffect(() => read({ site: site.id, items: itemsShown }), [read, site.id]);

  const itemSelector = selector.trim();
  const isTried = reading.isSuccess && reading.variables.itemSelector === itemSelector;
  const form = placeErrors(reading, ["itemSelector"]);
  return (
    <Dialog closeOnClickOutside size="lg" title={`Items on ${site.name}`} onClose={onClose}>
      <Form
        isPending={reading.isPending}
        onSubmit={() => read({ site: site.id, items: itemsShown, itemSelector })}
      >
        <Stack>
          <SelectorField error={form.errors.itemSelector} value={selector} onChange={setSelector} />
          <Group gap="xs">
            <Button type="submit" variant="default" loading={reading.isPending}>
              Try it
            </Button>
            {isTried && itemSelector !== site.itemSelector && (
              <Button
                loading={save.isPending}
                onClick={() => save.mutate({ site: site.id, itemSelector })}
              >
                {itemSelector ? "Save this selector" : "Remove the selector"}
              </Button>
            )}
          </Group>
          <Problem error={form.error ?? save.error} />
          <Text size="sm" role="status">
            {reading.isPending && "Reading the entry page…"}
            {reading.data && describeCount(reading.data.items.length)}
          </Text>
          {reading.data && <Items items={reading.data.items} />}
        </Stack>
      </Form>
    </Dialog>
  );
}

function describeCount(count: number): string {
  if (count === 0)
    return "No items were found. If the page has a list, try a selector for its items.";
  if (count >= itemsShown) return `The first ${count} items:`;
  return count === 1 ? "Found 1 item:" : `Found ${count} items:`;
}

/** A page wrote these, so a link is shown as text and cannot be followed by mistake. */
function Items({ items }: { items: SiteItem[] }) {
  const numbered = items.map((item, index) => ({ ...item, number: index + 1 }));
  return (
    <List type="ordered" size="sm" spacing="xs" style={{ overflowWrap: "anywhere" }}>
      {numbered.map(({ number, url, text }) => (
        <List.Item key={number}>
          <Text size="sm" lineClamp={4} dir="auto">
            {text}
          </Text>
          <Text size="xs" c="dimmed">
            {url || "No link"}
          </Text>
        </List.Item>
      ))}
    </List>
  );
}
