import { Command, CommanderError } from "commander";
import { refusal } from "#api/refusal";
import { printError } from "./action.ts";

type AddCommands = (program: Command) => void;

/** By the first word of a command. Loading code is most of a command's time, so each loads only its own. */
const apiCommands: Record<string, () => Promise<AddCommands>> = {
  open: async () => (await import("./commands/open.ts")).addOpenCommand,
  site: async () => (await import("./commands/site.ts")).addSiteCommands,
  task: async () => (await import("./commands/task.ts")).addTaskCommands,
  chat: async () => (await import("./commands/chat.ts")).addChatCommand,
  inbox: async () => (await import("./commands/inbox.ts")).addInboxCommand,
  channel: async () => (await import("./commands/channel.ts")).addChannelCommands,
  approvals: async () => (await import("./commands/approvals.ts")).addApprovalCommands,
  conversation: async () => (await import("./commands/conversation.ts")).addConversationCommands,
  project: async () => (await import("./commands/project.ts")).addProjectCommands,
  file: async () => (await import("./commands/file.ts")).addFileCommands,
  audit: async () => (await import("./commands/audit.ts")).addAuditCommands,
  model: async () => (await import("./commands/model.ts")).addModelCommands,
  token: async () => (await import("./commands/token.ts")).addTokenCommands,
  mcp: async () => (await import("./commands/mcp.ts")).addMcpCommand,
};

/** With any other word, and for help, the program needs every command. */
async function loadCommands(addLocalCommands: AddCommands): Promise<AddCommands[]> {
  const word = process.argv.slice(2).find((one) => one !== "--json");
  const named = Object.entries(apiCommands).find(([name]) => name === word);
  if (named) return [await named[1]()];
  const all = await Promise.all(Object.values(apiCommands).map((load) => load()));
  return [addLocalCommands, ...all];
}

/** Runs `errand`: the launcher's commands, and those that are calls of the public API. */
export async function runProgram(version: string, addLocalCommands: AddCommands): Promise<void> {
  const program = new Command("errand")
    .description("Scheduled agent tasks on the websites that you are signed in to.")
    .version(version)
    .option("--json", "print JSON")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  for (const add of await loadCommands(addLocalCommands)) add(program);
  // `errand … | head` closes the pipe early.
  process.stdout.on("error", () => process.exit());
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) return printError(error, program.opts().json);
    if (error.exitCode === 0 || error.code === "commander.help") process.exitCode = error.exitCode;
    else printError(usageError(error), program.opts().json);
  }
}

function usageError({ message }: CommanderError): Error {
  const cause = message
    .replace(/^error: /, "")
    .replace(/\.$/, "")
    .replace("\n", " ");
  return refusal("INVALID_REQUEST", `${cause}. See --help.`);
}
