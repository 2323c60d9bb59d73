// Every element is built here. A string only ever becomes a text node.

const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
const IN_AN_EMOJI = /[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?[\u200d\ufe0f]$/u;

/** Text with each character that could hide or reorder its neighbours spelled out, as in ⟦U+202E⟧. */
export function reveal(text) {
  return text.replace(UNSEEN, (letter, at) => {
    if (IN_AN_EMOJI.test(text.slice(Math.max(at - 3, 0), at + 1))) return letter;
    return `⟦U+${letter.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}⟧`;
  });
}

const isShown = (value) => value != null && value !== false;

/** Replace an element's children. Lists are flattened; null and false are left out. */
export function fill(element, ...children) {
  const shown = children.flat(Infinity).filter(isShown);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : reveal(String(child)))));
  return element;
}

function builder(namespace) {
  return (selector, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElementNS(namespace, tag || "div");
    if (classes.length) element.classList.add(...classes.filter(Boolean));
    const attributes = children[0]?.constructor === Object ? children.shift() : {};
    for (const [name, value] of Object.entries(attributes)) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (name.startsWith("--")) element.style.setProperty(name, value);
      else if (isShown(value)) element.setAttribute(name, name === "title" ? reveal(value) : value);
    }
    return children.length ? fill(element, children) : element;
  };
}

/** As in `h("a.quiet", { href }, "text")`. The attributes are optional. */
export const h = builder("http://www.w3.org/1999/xhtml");
export const svg = builder("http://www.w3.org/2000/svg");
