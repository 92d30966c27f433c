import { useQuery } from "@connectrpc/connect-query";
import { ChannelService } from "#proto/errand/channel/v1/channel_service";
import { ModelService } from "#proto/errand/model/v1/model_service";
import { useDefaultMode } from "../../pickers/mode-picker.tsx";
import { useProjects } from "../../pickers/use-projects.ts";
import { useSites } from "../../sites/use-sites.ts";

/**
 * Reads what the form's pickers offer alongside the task that it starts from, and not after it. As a
 * hook of the screen, each answer would draw the whole form again.
 */
export function ChoicesAhead() {
  useSites();
  useProjects();
  useDefaultMode();
  useQuery(ModelService.method.listModels, {});
  useQuery(ChannelService.method.listChannels, {});
  return null;
}
