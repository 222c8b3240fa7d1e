// The data, and the buttons that stand for them on the plot.
import { element } from "../dom.js";

// The same as EXTENT in browser/playground.py.
export const EXTENT = 3;
export const MAX_POINTS = 200;

const onPlot = (value) => Math.round(100 * Math.max(-EXTENT, Math.min(EXTENT, value))) / 100;
const percent = (value) => `${(50 * (value + EXTENT)) / EXTENT}%`;

export class Points {
  all = [];
  selected = null;

  /** `onEdit` is called when a point is added, changed or removed. */
  constructor(layer, onEdit) {
    this.layer = layer;
    this.onEdit = onEdit;
  }

  /** The point that an event happened on, if any. */
  at(event) {
    return this.all.find(({ marker }) => marker === event.target);
  }

  replace(rows) {
    this.layer.replaceChildren();
    this.all = [];
    rows.forEach((row) => this.#insert(row));
    this.select(this.all[0]);
  }

  /** Give the new point, or null if the plot is full. */
  add(row) {
    if (this.all.length >= MAX_POINTS) return null;
    const point = this.#insert(row);
    this.select(point);
    this.onEdit();
    return point;
  }

  update(point, changes) {
    Object.assign(point, changes);
    this.#place(point);
    this.onEdit();
  }

  remove(point) {
    const index = this.all.indexOf(point);
    this.all.splice(index, 1);
    point.marker.remove();
    this.all.forEach((other) => this.#place(other));
    this.select(this.all[index] ?? this.all.at(-1));
    this.onEdit();
  }

  /** Only the selected point is a stop for Tab, or 100 points would be 100 stops. */
  select(point) {
    this.selected = point ?? null;
    for (const other of this.all) other.marker.tabIndex = other === point ? 0 : -1;
  }

  /** Ring the support vectors. A ring's area grows with its multiplier. */
  showMultipliers(points, fit) {
    const largest = Math.max(...(fit.alpha ?? []));
    points.forEach(({ marker }, i) => {
      const alpha = fit.alpha?.[i] ?? 0;
      marker.classList.toggle("support", alpha > 0);
      marker.classList.toggle("bounded", alpha > 0 && fit.bounded[i]);
      marker.style.setProperty("--weight", alpha > 0 ? Math.sqrt(alpha / largest) : 0);
      marker.title = fit.alpha ? `α = ${Number(alpha.toPrecision(4))}` : "";
    });
  }

  #insert({ x1, x2, y }) {
    const marker = element("button", { type: "button", class: "point", tabindex: -1 });
    const point = { x1, x2, y, marker };
    this.all.push(point);
    this.layer.append(marker);
    this.#place(point);
    return point;
  }

  #place(point) {
    const { marker, y } = point;
    const [x1, x2] = ([point.x1, point.x2] = [onPlot(point.x1), onPlot(point.x2)]);
    marker.style.left = percent(x1);
    marker.style.top = percent(-x2);
    marker.classList.toggle("positive", y > 0);
    const name = `Point ${this.all.indexOf(point) + 1}, class ${y > 0 ? "+1" : "−1"}`;
    marker.setAttribute("aria-label", `${name}, at ${x1}, ${x2}`);
  }
}
