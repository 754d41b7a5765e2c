// Reads {server, calls} on stdin, and prints the server's tool names and each call's result.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
  const { server, calls } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
  const client = new Client({ name: "typescript", version: "1" });
  await client.connect(new StdioClientTransport(server));
  try {
    // Listing also makes the client check each result against its tool's output schema.
    const { tools } = await client.listTools();
    const results = [];
    for (const [name, args] of calls) results.push(await client.callTool({ name, arguments: args }));
    console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), results }));
  } finally {
    await client.close();
  }
}

main();
