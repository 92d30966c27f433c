import { homedir } from "node:os";
import { join } from "node:path";
import { decodeXML, escapeUTF8 } from "entities";

/** What a service manager is to run. Others can read it, so it holds no secret. */
export interface Job {
  name: string;
  command: [program: string, ...parameters: string[]];
  environment: Record<string, string>;
  /** For a manager that keeps no log of its own. */
  logFile: string;
}

/** A job's file, and the commands that go with it. */
export interface Registration {
  file: string;
  text: string;
  /** When the job starts by itself. */
  starts: string;
  enable: string[][];
  start: string[];
  remove: string[];
  /** The command in such a file, as it was written earlier. */
  commandIn(text: string): string[];
}

/** Time for the services to drain, and then for the database to stop. */
const stopSeconds = 60;

/** A unit of the user's own manager, which lingering starts at boot. */
export function systemd({
  name,
  command: [program, ...parameters],
  environment,
}: Job): Registration {
  const unit = `${name}.service`;
  const quote = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;
  // Only in a command's parameters does a dollar sign name a variable.
  const words = [program, ...parameters.map((word) => word.replace(/\$/g, "$$$$"))].map(quote);
  const systemctl = (...words: string[]) => ["systemctl", "--user", ...words];
  return {
    file: join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "systemd/user", unit),
    text: [
      "[Unit]",
      "Description=Errand",
      "",
      "[Service]",
      `ExecStart=${words.join(" ")}`,
      ...Object.entries(environment).map((entry) => `Environment=${quote(entry.join("="))}`),
      "Restart=on-failure",
      "RestartSec=10",
      "# The launcher stops its own processes, in order.",
      "KillMode=mixed",
      "# A page that the kernel kills for its memory does not stop the rest.",
      "OOMPolicy=continue",
      `TimeoutStopSec=${stopSeconds}`,
      "",
      "[Install]",
      "WantedBy=default.target",
    ].join("\n"),
    starts: "at boot",
    enable: [systemctl("daemon-reload"), ["loginctl", "enable-linger"], systemctl("enable", unit)],
    start: systemctl("restart", unit),
    remove: systemctl("disable", "--now", unit),
    commandIn(text) {
      const words = /^ExecStart=(.*)/m.exec(text)?.[1]?.match(/"(\\.|[^"\\])*"|\S+/g) ?? [];
      return words.map((word) => word.replace(/^"|"$|\\(.)|%(%)|\$(\$)/g, "$1$2$3"));
    },
  };
}

/**
 * An agent and not a daemon, since Chromium needs the user's desktop session on macOS. It is
 * interactive, or launchd would throttle its CPU and disk, and with them the console and a live view.
 */
export function launchd({ name, command, environment, logFile }: Job): Registration {
  const file = join(homedir(), "Library/LaunchAgents", `${name}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  const string = (text: string) => `<string>${escapeUTF8(text)}</string>`;
  const variables = Object.entries(environment).map(
    ([key, value]) => `<key>${key}</key>${string(value)}`,
  );
  return {
    file,
    text: `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(name)}
  <key>ProgramArguments</key><array>${command.map(string).join("")}</array>
  <key>EnvironmentVariables</key><dict>${variables.join("")}</dict>
  <key>ProcessType</key><string>Interactive</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ExitTimeOut</key><integer>${stopSeconds}</integer>
  <key>StandardOutPath</key>${string(logFile)}
  <key>StandardErrorPath</key>${string(logFile)}
</dict>
</plist>`,
    starts: "when you log in",
    enable: [["launchctl", "enable", `${domain}/${name}`]],
    start: ["launchctl", "bootstrap", domain, file],
    remove: ["launchctl", "bootout", `${domain}/${name}`],
    commandIn(text) {
      const array = /<array>(.*?)<\/array>/s.exec(text)?.[1] ?? "";
      return [...array.matchAll(/<string>(.*?)<\/string>/g)].map(([, word = ""]) =>
        decodeXML(word),
      );
    },
  };
}
