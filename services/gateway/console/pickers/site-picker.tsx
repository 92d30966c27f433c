import { Stack } from "@mantine/core";
import { type Site, SiteState } from "#proto/errand/site/v1/site_service";
import { maxSites } from "#tasks/sites";
import { useSites } from "../sites/use-sites.ts";
import { Choice, type PickerProps } from "./choice.tsx";

const isReady = (site: Site) => site.state === SiteState.READY;

function labelOf(site: Site): string {
  const note = isReady(site) ? site.account : "sign-in needed";
  return note ? `${site.name} (${note})` : site.name;
}

/**
 * The value is the sites' ids, in order. Each has a drop-down, and one more adds a site. Only a site
 * that is ready can be newly chosen.
 */
export function SitePicker({
  value: ids,
  onChange,
  error: refused,
  ...props
}: PickerProps<string[]>) {
  const { data: sites, error } = useSites();
  const mayAdd = ids.length < maxSites && sites?.some(({ id }) => !ids.includes(id));
  const slots = ids.length === 0 || mayAdd ? [...ids, ""] : ids;
  const isUsable = (id: string) => sites?.some((site) => site.id === id && isReady(site));
  const slotAtFault = Math.max(
    0,
    ids.findIndex((id) => !isUsable(id)),
  );
  const noneLabel = (id: string) =>
    ids.length <= (id ? 1 : 0) ? "No website" : id ? "Remove this website" : "None";
  return (
    <Stack gap="xs">
      {slots.map((id, index) => {
        const chosen = sites?.find((site) => site.id === id);
        const offered = sites?.filter((site) => site === chosen || !ids.includes(site.id));
        const label = index === 0 ? "Website" : id ? `Website ${index + 1}` : "Another site";
        return (
          <Choice
            {...props}
            key={index}
            label={label}
            value={id}
            onChange={(next) => onChange(slots.with(index, next).filter(Boolean))}
            options={
              offered && [
                { value: "", label: noneLabel(id) },
                ...offered.map((site) => ({
                  value: site.id,
                  label: labelOf(site),
                  disabled: !isReady(site) && site !== chosen,
                })),
              ]
            }
            error={index === slotAtFault ? refused : undefined}
            loadError={error}
            missing={{
              label: "A removed site",
              problem: "This site has been removed, so runs fail. Choose another.",
            }}
            problem={
              chosen && !isReady(chosen) && "This site is signed out. Sign in to it under Sites."
            }
          />
        );
      })}
    </Stack>
  );
}
