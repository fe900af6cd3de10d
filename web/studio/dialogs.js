// Menus, small forms and notices. All are modal dialogs, so the keyboard works in them as it does anywhere.
import { h, iconButton, problem } from "report/dom.js";
import { problemsOf } from "studio/api.js";

/** @param {HTMLDialogElement} dialog */
function present(dialog) {
  document.body.append(dialog);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
}

/** @param {Element} anchor @param {(MenuItem | false | undefined)[]} items */
export function menu(anchor, items) {
  const entries = items.flatMap((item) => {
    if (!item) return [];
    const onclick = () => {
      dialog.close();
      attempt(() => item.act?.());
    };
    return [
      item.act
        ? h("button", { class: "quiet", role: "menuitem", onclick }, item.label)
        : h("p", { class: "muted small" }, item.label),
    ];
  });
  const dialog = h("dialog", { class: "menu" }, h("div", { role: "menu" }, entries));
  dialog.onclick = (event) => void (event.target === dialog && dialog.close());
  dialog.onkeydown = (event) => {
    const buttons = [...dialog.querySelectorAll("button")];
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!move) return;
    event.preventDefault();
    buttons.at((buttons.findIndex((button) => button === document.activeElement) + move) % buttons.length)?.focus();
  };
  present(dialog);
  const { left, bottom } = anchor.getBoundingClientRect();
  dialog.style.left = `${Math.max(8, Math.min(left, innerWidth - dialog.offsetWidth - 8))}px`;
  dialog.style.top = `${Math.max(8, Math.min(bottom + 4, innerHeight - dialog.offsetHeight - 8))}px`;
}

/** `options` are the only answers, and `hints` some. @typedef {{label: string, value?: string, options?: string[], hints?: string[], optional?: boolean}} Question */

/** @param {string} title @param {Question[]} questions @returns {Promise<string[] | undefined>} nothing if it is cancelled */
export function form(title, questions) {
  const controls = questions.map(({ value, options, optional }, index) =>
    options
      ? h(
          "select",
          {},
          options.map((option) => h("option", { selected: option === value }, option)),
        )
      : h("input", { value, required: !optional, list: `hints-${index}`, autocomplete: "off", spellcheck: "false" }),
  );
  const rows = questions.map(({ label, hints }, index) => [
    h("label", {}, h("span", { class: "muted" }, label), controls[index]),
    h(
      "datalist",
      { id: `hints-${index}` },
      [...new Set(hints)].map((value) => h("option", { value })),
    ),
  ]);
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const buttons = h("footer", {}, cancel, h("button", { class: "primary", value: "ok" }, "OK"));
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: "form", "aria-label": title },
    h("form", { method: "dialog" }, h("h2", {}, title), rows, buttons),
  );
  present(dialog);
  if (controls[0] instanceof HTMLInputElement) controls[0].select();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () =>
      resolve(dialog.returnValue ? controls.map((control) => control.value) : undefined),
    );
  });
}

/** @param {Problem[]} problems */
export function notify(problems, level = "error") {
  const close = iconButton("close", "Dismiss", () => notice.remove());
  const notice = h(
    "div",
    { class: "notice", role: "alert" },
    h(
      "div",
      { class: "grow" },
      problems.slice(0, 3).map((it) => problem(it, level)),
    ),
    close,
  );
  document.querySelector(".notice")?.remove();
  document.body.append(notice);
}

/** Does something that the server may refuse, and shows why if it does. @param {() => unknown} job */
export async function attempt(job) {
  try {
    await job();
  } catch (error) {
    notify(problemsOf(error));
  }
}
