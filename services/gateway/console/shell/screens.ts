import {
  CalendarClock,
  Globe,
  Inbox,
  type LucideIcon,
  MessagesSquare,
  Settings,
} from "lucide-react";
import type { ComponentType } from "react";
import { UnreadCount } from "../inbox/unread.tsx";
import { type OnDemand, onDemand } from "../shared/on-demand.tsx";

interface Screen {
  /** A wouter pattern, such as `/tasks/:id`. The screen reads it with `useParams`. */
  path: string;
  component: OnDemand;
  /** Lists the screen in the navigation, where it stays marked on every path beneath its own. */
  nav?: { label: string; icon: LucideIcon; count?: ComponentType };
}

/**
 * Every screen, each loaded when first shown. A new one is a row here, built from these parts:
 *
 * - connect-query's `useQuery` and `useMutation` call the API. A mutation refreshes what is on screen.
 * - `shared/` has the layout (`Page`, `Loaded`, `Empty`, `Problem`, `FormDialog`), paging (`paging`,
 *   `Older`), refusals beside their fields (`placeErrors`), and `SteadyButton`, for a button that acts
 *   where the page can shift under the pointer.
 * - `pickers/` chooses a run's settings, and `live-view/` offers a sign-in (`useSignIn`).
 * - Any Mantine component can be imported, since the build adds its style sheet.
 * - `test/support/console.ts` has `startOwnersBrowser` and `seriousFindings` for its test.
 */
export const screens: Screen[] = [
  {
    path: "/",
    component: onDemand(async () => (await import("../inbox/inbox.tsx")).Inbox),
    nav: { label: "Inbox", icon: Inbox, count: UnreadCount },
  },
  {
    path: "/conversations",
    component: onDemand(
      async () => (await import("../conversations/conversations.tsx")).Conversations,
    ),
    nav: { label: "Conversations", icon: MessagesSquare },
  },
  {
    path: "/conversations/new",
    component: onDemand(
      async () => (await import("../conversations/new-conversation.tsx")).NewConversation,
    ),
  },
  {
    path: "/conversations/:id",
    component: onDemand(
      async () => (await import("../conversations/conversation.tsx")).ConversationScreen,
    ),
  },
  {
    path: "/tasks",
    component: onDemand(async () => (await import("../tasks/tasks.tsx")).Tasks),
    nav: { label: "Tasks", icon: CalendarClock },
  },
  {
    path: "/tasks/new",
    component: onDemand(async () => (await import("../tasks/form/new-task.tsx")).NewTask),
  },
  {
    path: "/tasks/:id",
    component: onDemand(async () => (await import("../tasks/task.tsx")).TaskScreen),
  },
  {
    path: "/tasks/:id/edit",
    component: onDemand(async () => (await import("../tasks/form/edit-task.tsx")).EditTask),
  },
  {
    path: "/sites",
    component: onDemand(async () => (await import("../sites/sites.tsx")).Sites),
    nav: { label: "Sites", icon: Globe },
  },
  {
    path: "/settings",
    component: onDemand(async () => (await import("../settings/settings.tsx")).Settings),
    nav: { label: "Settings", icon: Settings },
  },
];
