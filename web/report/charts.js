// Small charts of bars and lines.
import { amount, h, s } from "report/dom.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [520, 200, 48, 10, 176];
const COLOURS = 6;

/** The next number up whose quarters are round. @param {number} most */
function ceiling(most) {
  const power = 10 ** Math.floor(Math.log10(most || 1));
  return power * ([1, 2, 4, 6, 8].find((factor) => factor * power >= most) ?? 10);
}

/**
 * @param {Series[]} series
 * @param {{title: string, label: (index: number) => string, bars?: boolean, most?: number}} options
 */
export function chart(series, { title, label, bars, most }) {
  const top = most ?? ceiling(Math.max(0, ...series.flatMap((it) => it.values)));
  const length = Math.max(1, ...series.map((it) => it.values.length));
  const step = (WIDTH - LEFT - 16) / length;
  /** @param {number} index */
  const x = (index) => LEFT + (index + 0.5) * step;
  /** @param {number} value */
  const y = (value) => BOTTOM - (value / top) * (BOTTOM - TOP);
  const grid = [0, 0.25, 0.5, 0.75, 1].map((share) => [
    s("path", { class: "grid", d: `M${LEFT} ${y(share * top)}H${WIDTH}` }),
    s("text", { class: "end", x: LEFT - 6, y: y(share * top) + 4 }, (share * top).toLocaleString("en")),
  ]);
  const ticks = Array.from(
    { length },
    (_, index) => index % Math.ceil(length / 8) === 0 && s("text", { x: x(index), y: HEIGHT - 6 }, label(index)),
  );
  const width = Math.min(step * 0.8, 44);
  const marks = series.map(({ name, values }, number) =>
    s(
      "g",
      { class: `series-${number % COLOURS}` },
      bars
        ? values.map((value, index) =>
            s(
              "rect",
              { x: x(index) - width / 2, y: y(value), width, height: BOTTOM - y(value), rx: 2 },
              s("title", {}, `${label(index)}: ${amount(value)}`),
            ),
          )
        : s(
            "polyline",
            { points: values.map((value, index) => `${x(index)},${y(value)}`).join(" ") },
            s("title", {}, name),
          ),
    ),
  );
  const key = !bars && series.map(({ name }, number) => h("span", { class: `key series-${number % COLOURS}` }, name));
  const svg = s("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title }, grid, ticks, marks);
  return h("section", { class: "card chart" }, h("h2", {}, title), svg, h("p", {}, key));
}
