"use strict";
// Users' text only ever becomes a text node, never markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== null && child !== false));
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const opener = (text, open) => html("button", { type: "button", class: "open", onclick: open }, text);

function formatted(kind, value) {
  if (value === null || value === undefined) return "";
  if (kind === "share") return `${Math.round(100 * value)}%`;
  if (kind === "count") return value.toLocaleString("en");
  if (kind !== "number") return String(value);
  const size = Math.abs(value);
  if (size > 0 && size < 0.001) return value.toExponential(1);
  return size >= 1000 ? Math.round(value).toLocaleString("en") : size === 0 ? "0" : value.toPrecision(3);
}
