import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { docsPaths, manyPages, pathsOf } from "../site.js";
import { connected } from "./mcp.js";

const program = fileURLToPath(new URL("../node_modules/.bin/firecrawl-mcp", import.meta.url));

function withServer(check) {
  return ({ drover, site }) => {
    const env = { FIRECRAWL_API_URL: drover.apiUrl, FIRECRAWL_API_KEY: drover.token };
    const transport = new StdioClientTransport({ command: process.execPath, args: [program], env, stderr: "ignore" });
    return connected(transport, (client) => {
      const call = async (name, args) => {
        const { content, isError } = await client.callTool({ name, arguments: args });
        if (isError) throw new Error(content[0].text);
        return JSON.parse(content[0].text);
      };
      return check(call, site);
    });
  };
}

export default {
  "firecrawl-mcp: scrape, map and a refusal": withServer(async (call, site) => {
    const page = await call("firecrawl_scrape", { url: `${site}/docs/usage`, formats: ["markdown"], onlyMainContent: true, maxAge: 1000 });
    assert.match(page.markdown, /All about Usage/);
    const { links } = await call("firecrawl_map", { url: `${site}/docs/`, search: "unlinked" });
    assert.deepEqual(pathsOf(links.map((link) => link.url)), ["/docs/unlinked"]);
    await assert.rejects(call("firecrawl_scrape", { url: site, formats: ["branding"] }), /branding/);
  }),

  "firecrawl-mcp: crawl and status": withServer(async (call, site) => {
    const job = await call("firecrawl_crawl", { url: `${site}/docs/`, allowExternalLinks: false, deduplicateSimilarURLs: true, limit: 20 });
    assert.deepEqual([job.status, pathsOf(job.data.map((page) => page.metadata.url))], ["completed", docsPaths]);
    const { id } = await call("firecrawl_crawl", { url: `${site}/many/` });
    assert.equal((await call("firecrawl_check_crawl_status", { id })).data.length, manyPages);
  }),
};
