// Crawls the site at the first argument with spider-rs, and converts each page's main
// content with mdream. Both are Rust, and nothing is kept.
import { Website } from "@spider-rs/spider-rs";
import { htmlToMarkdown } from "mdream";

function convert(failure, page) {
  if (!failure && page.statusCode === 200 && page.content) {
    htmlToMarkdown(page.content, { origin: page.url, minimal: true });
  }
}

const site = new Website(process.argv[2]);
site.withDelay(0);
site.withDepth(0); // no limit
await site.build().crawl(convert);
// Its threads would keep Node.js running, and the wait would be timed as crawling.
setImmediate(process.exit);
