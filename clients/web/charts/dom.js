// Strings among the children become text nodes. Nothing in these pages builds markup from a string, so a
// stream's name can never be more than text.
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat().filter(Boolean));
  return node;
}

function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

// Leaves an unchanged part alone, so that text in it can be selected while the page is live.
function fill(parent, ...children) {
  const next = element("div", ...children);
  if (next.innerHTML !== parent.innerHTML) parent.replaceChildren(...next.childNodes);
}

const card = (title, ...children) => element("section.card", element("h2", title), ...children);
const caption = (text) => element("p.muted", text);
const colourOf = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

// A canvas follows neither the layout nor the theme by itself. Returns a function that stops the watch.
function watchLooks(node, redraw) {
  const size = new ResizeObserver(redraw);
  const theme = matchMedia("(prefers-color-scheme: dark)");
  size.observe(node);
  theme.addEventListener("change", redraw);
  return () => {
    size.disconnect();
    theme.removeEventListener("change", redraw);
  };
}
