// The frame of every page: the bar at the top, the list at the side, and the addresses of pages.
import { h, iconButton, s } from "report/dom.js";
import { Tree } from "report/tree.js";

/** @param {(string | number)[]} parts */
export const route = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;

export const currentRoute = () => location.hash.slice(2).split("/").map(decodeURIComponent);

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** @param {string} product @param {() => unknown} navigate shows the page of the current address */
export function shell(product, navigate) {
  const [tree, main, tools] = [new Tree(), h("main"), h("div", { class: "grow tools" })];
  const logo = s(
    "svg",
    { class: "logo", viewBox: "0 0 24 24" },
    s("path", { d: "M12 1l11 11-11 11L1 12z" }),
    s("path", { d: "M7.5 12l3.2 3.2 5.8-6" }),
  );
  const brand = h(
    "div",
    { class: "brand" },
    logo,
    h("strong", {}, "runthrough"),
    h("span", { class: "muted" }, product),
  );
  document.title = `runthrough ${product}`;
  document.body.append(
    h("header", { class: "top" }, brand, tools, iconButton("theme", "Light or dark", switchTheme)),
    tree.element,
    main,
  );
  addEventListener("hashchange", () => {
    tree.reveal();
    navigate();
  });
  return { tree, main, tools };
}
