import assert from "node:assert/strict";

import { eventually } from "../drover.js";
import { manyPages } from "../site.js";
import { sdk } from "./firecrawl-sdk.js";

/** Runs check on a server that has these settings. */
function withSettings(settings, check) {
  return async (context) => {
    const restart = (given) => context.drover.kill("SIGTERM").then(() => context.drover.start(given));
    await restart(settings);
    try {
      await check(context);
    } finally {
      await restart();
    }
  };
}

export default {
  async "limits: 413 for a large request"({ drover, site }) {
    const urls = Array.from({ length: 5000 }, (_, n) => `${site}/${n}/${"a".repeat(1000)}`);
    await assert.rejects(sdk(drover).startBatchScrape(urls), { status: 413, message: /4 MiB/ });
  },

  "limits: 429 for too many crawls": withSettings({ DROVER_TENANT_MAX_RUNNING: "1" }, async ({ drover, site }) => {
    const client = sdk(drover);
    const { id } = await client.startCrawl(`${site}/many/`, { delay: 600 });
    await assert.rejects(client.startCrawl(`${site}/docs/`), { status: 429, message: /DROVER_TENANT_MAX_RUNNING/ });
    await client.cancelCrawl(id);
    assert.equal((await client.crawl(`${site}/docs/`, { pollInterval: 1 })).status, "completed");
  }),

  "limits: 429 for too many calls, which cuts no result short": withSettings({ DROVER_TENANT_RATE_LIMIT: "1" }, async ({ drover, site }) => {
    const client = sdk(drover);
    const { id } = await client.crawl(`${site}/many/`, { pollInterval: 1 });
    const refusal = await eventually("a refusal", () => client.getActiveCrawls().then(() => null, (error) => error));
    assert.equal(refusal.status, 429);
    assert.match(refusal.message, /DROVER_TENANT_RATE_LIMIT/);
    // The first answer spends the one call that has become free, so the second has none.
    const job = await eventually("a free call", () => client.getCrawlStatus(id).catch(() => null));
    assert.equal(job.data.length, manyPages);
  }),
};
