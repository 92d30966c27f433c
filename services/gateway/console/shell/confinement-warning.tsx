import { Alert } from "@mantine/core";
import { ShieldAlert } from "lucide-react";
import { Explanation } from "../shared/problem.tsx";

/** Stands above every screen of an install that cannot keep its run-worker from the owner's sign-ins. */
export function ConfinementWarning({ warning }: { warning: string }) {
  if (!warning) return null;
  return (
    <Alert color="yellow" icon={<ShieldAlert />} flex="none" mb="md" role="status">
      <Explanation message={warning} />
    </Alert>
  );
}
