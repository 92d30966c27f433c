import type { DescService } from "@bufbuild/protobuf";
import type { Client } from "@connectrpc/connect";
import type { AuthorityService } from "#proto/errand/consent/v1/authority_service";
import type { Signals } from "#runtime/events/events";
import type { Commit } from "#runtime/events/outbox";
import type { Runtime } from "#runtime/service";
import type { StoreSteps } from "./agent/store-steps.ts";
import type { FindPreviousAnswer } from "./conversations/previous-answer.ts";
import type { Catalog } from "./models/catalog.ts";
import type { RunWorkerSettings } from "./settings.ts";

/** What runs are carried out with. */
export interface Worker extends Runtime {
  settings: RunWorkerSettings;
  commit: Commit;
  /** Keyed by run id: text that the model is writing, or none to say that the run has changed. */
  signals: Signals;
  catalog: Catalog;
  /** These two serve many runs with one statement. */
  storeSteps: StoreSteps;
  findPreviousAnswer: FindPreviousAnswer;
  consent: Client<typeof AuthorityService>;
  /** The browser service: any replica, or the one at `replica`. */
  browser<S extends DescService>(service: S, replica?: string): Client<S>;
}
