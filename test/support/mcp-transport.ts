import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { cliPath } from "./errand.ts";

/** The SDK's own transport to a stack's MCP server, over "http" or "stdio". */
export function mcpTransport(errand, kind, secret) {
  if (kind === "http") {
    return new StreamableHTTPClientTransport(new URL(`${errand.info.url}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${secret}` } },
    });
  }
  return new StdioClientTransport({
    command: process.execPath,
    args: [cliPath, "mcp"],
    env: { ERRAND_HOME: errand.home.root, ERRAND_TOKEN: secret },
  });
}
