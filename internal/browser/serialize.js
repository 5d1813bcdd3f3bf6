// Writes the page as it is drawn: shadow trees in place, and no <noscript>.
// It works on a copy in an inert document, so the page sees nothing of it.
(loadedURL, limit) => {
  const root = document.documentElement;
  if (!root) return "";
  const inert = document.implementation.createHTMLDocument("");
  const shownChildren = (node) => {
    const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return slotted.length > 0 ? slotted : (node.shadowRoot ?? node).childNodes;
  };
  // The old charset would mislead a reader of the UTF-8 that is stored.
  const dropped = "noscript, meta[charset], meta[http-equiv=content-type i]";

  const copy = inert.importNode(root);
  for (const pending = [[root, copy]]; pending.length > 0; ) {
    const [from, to] = pending.pop();
    for (const child of shownChildren(from)) {
      if (child instanceof CDATASection) {
        to.append(child.data);
      } else if (!(child instanceof Element)) {
        to.appendChild(inert.importNode(child));
      } else if (!Element.prototype.matches.call(child, dropped)) {
        pending.push([child, to.appendChild(inert.importNode(child))]);
      }
    }
  }

  // After pushState, relative links no longer resolve against the URL that was loaded.
  const [address] = location.href.split("#");
  if (address !== loadedURL && /^https?:/.test(address)) {
    const base = copy.querySelector("base[href]") ?? inert.createElement("base");
    base.setAttribute("href", document.baseURI);
    copy.querySelector("head")?.prepend(base);
  }
  const charset = inert.createElement("meta");
  charset.setAttribute("charset", "utf-8");
  copy.querySelector("head")?.prepend(charset);
  return ("<!doctype html>" + copy.outerHTML).slice(0, limit).toWellFormed();
}
