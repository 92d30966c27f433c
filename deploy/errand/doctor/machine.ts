import { existsSync, statSync } from "node:fs";
import { failureOf } from "#api/refusal";
import type { Home } from "#cli/home";
import manifest from "../../../package.json" with { type: "json" };
import { sandboxAdvice } from "../../../services/browser/chromium/sandbox.ts";
import { pdfCommand } from "../../../services/browser/documents/pdf-text.ts";
import type { Confinement } from "../local/confinement/check.ts";
import { dataKeysOf, hasSecret } from "../local/prepare-home.ts";
import type { Programs } from "../local/programs.ts";
import { isMidRestore } from "../local/swap-home.ts";
import { tryChromium } from "../local/try-chromium.ts";
import { ok, problem, type Verdict, warning } from "./finding.ts";

export function checkNode(): Verdict {
  const { node } = process.versions;
  const [major = 0, minor = 0] = node.split(".").map(Number);
  return major * 1000 + minor >= 22_012 || (major === 20 && minor >= 19)
    ? ok(node)
    : problem(`Errand needs Node ${manifest.engines.node}, not ${node}. Install Node 24.`);
}

export function checkFolder(home: Home): Verdict {
  const { root } = home;
  if (!existsSync(root)) return ok(`\`errand up\` will make ${root}.`);
  const folder = statSync(root);
  if (!folder.isDirectory()) return problem(`${root} is not a folder. Correct ERRAND_HOME.`);
  if (folder.uid !== process.getuid?.()) {
    return problem(`${root} is another user's. Run Errand as that user, or correct ERRAND_HOME.`);
  }
  if ((folder.mode & 0o777) !== 0o700) {
    return problem(`${root} should be open to you and nobody else. Run \`chmod 700\` on it.`);
  }
  return isMidRestore(home)
    ? problem("A restore was cut short. `errand up` finishes it.")
    : ok(root);
}

/** What each secret opens. */
const opens = {
  "vault-key": "the sign-ins",
  "worker-key": "the model keys",
  "messenger-key": "the channels",
  "postgres-admin": "the database",
  "owner-token": "the API",
};

export function checkKeys(home: Home): Verdict {
  const needed = [...dataKeysOf(home), "postgres-admin", "owner-token"] as const;
  const lost = needed.filter((name) => !hasSecret(home, name));
  if (lost.length === 0) return ok(needed.join(", "));
  const faults = lost.map(
    (name) => `${home.secretFile(name)}, which opens ${opens[name]}, is missing or damaged.`,
  );
  const next = lost.some((name) => name.endsWith("-key"))
    ? "Put your copy back, or use `errand restore`."
    : "Restart Errand, which makes a new one.";
  return problem(`${faults.join(" ")} ${next}`);
}

export async function checkChromium(
  executable: string,
  environment: NodeJS.ProcessEnv,
): Promise<Verdict> {
  const outcome = await tryChromium(executable, environment);
  if (outcome === "sandboxed") return ok("It starts in its sandbox.");
  if (outcome === "broken") {
    return problem(`${executable} does not start. Run it to see why, or set ERRAND_CHROMIUM.`);
  }
  return environment.ERRAND_SANDBOX === "auto"
    ? warning(
        "Chromium has no sandbox here, and ERRAND_SANDBOX=auto lets it run without. Allow user namespaces, or install chromium-sandbox.",
      )
    : problem(`Chromium has no sandbox here, so no site can be read. ${sandboxAdvice}`);
}

/** Errand is of use without PDFs, so nothing here is more than a warning. */
export function checkPdfs(
  { pdftotext, bubblewrap }: Programs,
  environment: NodeJS.ProcessEnv,
): Promise<Verdict> {
  return pdfCommand({
    ERRAND_PDFTOTEXT: pdftotext,
    ERRAND_BUBBLEWRAP: bubblewrap,
    ERRAND_SANDBOX: environment.ERRAND_SANDBOX === "auto" ? "auto" : "required",
  }).then(
    ([program]) =>
      program === bubblewrap
        ? ok("Bubblewrap confines pdftotext.")
        : warning(
            "Bubblewrap cannot confine pdftotext, and ERRAND_SANDBOX=auto lets it run without.",
          ),
    (error: unknown) => warning(failureOf(error).message),
  );
}

export function confinementVerdict(confinement: Confinement | undefined): Verdict {
  if (!confinement)
    return warning(
      "The run-worker may not be confined: an older Errand started it. Restart Errand.",
    );
  return confinement.warning
    ? warning(confinement.warning)
    : ok("Bubblewrap confines the run-worker.");
}
