import assert from "node:assert/strict";

import Firecrawl from "@mendable/firecrawl-js";

import { eventually } from "../drover.js";
import { docsPaths, manyPages, pathsOf } from "../site.js";

/** The SDK, with nothing changed but its URL and key. */
export const sdk = (drover, apiKey = drover.token) => new Firecrawl({ apiUrl: drover.apiUrl, apiKey });

const sources = (job) => pathsOf(job.data.map((document) => document.metadata.sourceURL));

export default {
  async "firecrawl-js: scrape"({ drover, site }) {
    const url = `${site}/docs/install`;
    const page = await sdk(drover).scrape(url, { formats: ["markdown", { type: "html" }, "rawHtml", "links"], timeout: 60_000 });
    assert.match(page.markdown, /^# Install\n\nAll about Install\./);
    assert.match(page.html, /<h1>Install<\/h1>/);
    assert.match(page.rawHtml, /^<!doctype html>/);
    assert.deepEqual(page.links, [`${site}/blog`]);
    assert.deepEqual(page.metadata, {
      sourceURL: url, url, statusCode: 200, contentType: "text/html", title: "Install", description: "About Install", language: "en",
    });
    assert.equal((await sdk(drover).scrape(`${site}/docs/missing`)).metadata.statusCode, 404);
  },

  async "firecrawl-js: crawl, and its errors"({ drover, site }) {
    const job = await sdk(drover).crawl(`${site}/docs/`, { pollInterval: 1, scrapeOptions: { formats: ["markdown"] } });
    assert.deepEqual([job.status, job.completed, job.total, sources(job)], ["completed", 4, 4, docsPaths]);
    const { errors, robotsBlocked } = await sdk(drover).getCrawlErrors(job.id);
    assert.deepEqual(errors.map(({ url, code }) => [url, code]), [[`${site}/docs/missing`, "HTTP_ERROR"]]);
    assert.deepEqual(robotsBlocked, [`${site}/docs/private`]);
    assert.equal(await sdk(drover).cancelCrawl(job.id), false);
  },

  async "firecrawl-js: a crawl that fails"({ drover, site }) {
    const job = await sdk(drover).crawl(`${site}/docs/missing`, { sitemap: "skip", pollInterval: 1 });
    assert.deepEqual([job.status, job.data], ["failed", []]);
  },

  async "firecrawl-js: paged status"({ drover, site }) {
    const job = await sdk(drover).crawl(`${site}/many/`, { pollInterval: 1 });
    assert.deepEqual([job.data.length, new Set(sources(job)).size], [manyPages, manyPages]);
    const first = await sdk(drover).getCrawlStatus(job.id, { autoPaginate: false });
    assert.equal(first.data.length, 100);
    assert.ok(first.next.startsWith(`${drover.apiUrl}/v2/crawl/${job.id}?`), first.next);
  },

  async "firecrawl-js: active crawls, and cancel"({ drover, site }) {
    const client = sdk(drover);
    const { id } = await client.startCrawl(`${site}/many/`, { delay: 0.2 });
    await eventually("a first page", async () => (await client.getCrawlStatus(id)).completed > 0);
    assert.deepEqual((await client.getActiveCrawls()).crawls.map((crawl) => [crawl.id, crawl.teamId]), [[id, "interop"]]);
    assert.equal(await client.cancelCrawl(id), true);
    const job = await client.getCrawlStatus(id);
    assert.equal(job.status, "cancelled");
    assert.ok(job.data.length > 0 && job.data.length < manyPages);
  },

  async "firecrawl-js: watcher"({ drover, site }) {
    const client = sdk(drover);
    const watcher = client.watcher((await client.startCrawl(`${site}/docs/`)).id, { pollInterval: 1 });
    const data = [];
    const errors = [];
    watcher.on("document", (document) => data.push(document)).on("error", (event) => errors.push(event.error));
    await watcher.start();
    assert.deepEqual([errors, sources({ data })], [[], docsPaths]);
  },

  async "firecrawl-js: map"({ drover, site }) {
    const paths = async (options) => pathsOf((await sdk(drover).map(`${site}/docs/`, options)).links.map((link) => link.url));
    const all = await paths();
    for (const path of docsPaths) assert.ok(all.includes(path), `${path} is not in ${all}`);
    assert.deepEqual(await paths({ search: "usage" }), ["/docs/usage"]);
    assert.deepEqual(await paths({ sitemap: "only" }), ["/docs/", "/docs/unlinked"]);
  },

  async "firecrawl-js: batch scrape"({ drover, site }) {
    const client = sdk(drover);
    const urls = [`${site}/blog`, `${site}/docs/usage`, `${site}/docs/missing`, "mailto:nobody"];
    const options = { options: { formats: ["links"] }, ignoreInvalidURLs: true, idempotencyKey: "batch" };
    const started = await client.startBatchScrape(urls, options);
    assert.deepEqual(started.invalidURLs, ["mailto:nobody"]);
    const job = await client.batchScrape(urls, { ...options, pollInterval: 1 });
    assert.deepEqual([job.id, job.status, sources(job)], [started.id, "completed", ["/blog", "/docs/usage"]]);
    assert.deepEqual((await client.getBatchScrapeErrors(job.id)).errors.map((error) => error.url), [`${site}/docs/missing`]);
  },

  async "firecrawl-js: refusals"({ drover, site }) {
    const client = sdk(drover);
    await assert.rejects(sdk(drover, "wrong").scrape(site), { status: 401 });
    await assert.rejects(client.scrape(site, { formats: ["summary"] }), { status: 400, message: /summary/ });
    await assert.rejects(client.crawl(site, { prompt: "Only the blog" }), { status: 400, message: /prompt/ });
    await assert.rejects(client.scrape(`${site}/docs/private`), { status: 403, code: "ROBOTS_DISALLOWED" });
    await assert.rejects(client.getCrawlStatus(crypto.randomUUID()), { status: 404 });
  },
};
