import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { buffer } from "node:stream/consumers";

import { eventually } from "../drover.js";
import { manyPages, serve } from "../site.js";
import { sdk } from "./firecrawl-sdk.js";

export default {
  async "webhooks: every event arrives, in order, across kill -9"({ drover, site }) {
    const secret = await drover.asTenant(["webhook-secret"]);
    const heldAt = 10;
    const requests = [];
    const url = await serve(async (request, response) => {
      const body = await buffer(request);
      requests.push({ body, headers: request.headers, event: JSON.parse(body) });
      // The server dies waiting for this answer.
      if (requests.length !== heldAt) response.end();
    });

    const webhook = { url, headers: { "X-Key": "theirs" }, metadata: { order: "7" } };
    const { id } = await sdk(drover).startCrawl(`${site}/many/`, { delay: 0.05, webhook });
    await eventually("the event to hold", () => requests.length >= heldAt);
    await drover.kill("SIGKILL");
    await drover.start();
    await eventually("the last event", () => requests.at(-1).event.type === "crawl.completed");

    for (const { body, headers, event } of requests) {
      assert.equal(headers["x-firecrawl-signature"], `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`);
      assert.deepEqual([headers["x-key"], event.id, event.metadata], ["theirs", id, { order: "7" }]);
    }
    const held = requests[heldAt - 1];
    assert.ok(requests.slice(heldAt).some(({ body }) => body.equals(held.body)), "the unanswered event was not sent again");

    const events = [...new Map(requests.map(({ event }) => [event.webhookId, event])).values()];
    assert.deepEqual(events.map((event) => event.type), ["crawl.started", ...Array(manyPages).fill("crawl.page"), "crawl.completed"]);
    assert.deepEqual(events.flatMap((event) => event.data), (await sdk(drover).getCrawlStatus(id)).data);
  },
};
