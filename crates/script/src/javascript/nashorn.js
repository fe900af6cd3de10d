// Part of the prelude: Nashorn lacks what came after ECMAScript 5.1, and has Java's methods on primitives.

/** @param {(target: any, name: string, args: any[]) => any} callJava */
function installNashorn(callJava) {
  /** @type {[any, string][]} */
  const later = [
    [String.prototype, "at includes matchAll normalize padEnd padStart trimEnd trimStart"],
    [Array.prototype, "at entries fill find findIndex findLast findLastIndex flat flatMap includes keys values"],
    [Array, "from of"],
    [Object, "assign entries fromEntries hasOwn is values"],
    [Number, "isFinite isInteger isNaN isSafeInteger parseFloat parseInt"],
    [Math, "cbrt hypot log10 log2 sign trunc"],
    [globalThis, "BigInt Map Promise Proxy Reflect Set Symbol WeakMap WeakSet"],
  ];
  for (const [owner, names] of later) {
    for (const name of names.split(" ")) delete owner[name];
  }
  /** @type {[any, string][]} */
  const java = [
    [String.prototype, "compareTo compareToIgnoreCase contains equalsIgnoreCase getBytes isBlank isEmpty matches replaceAll replaceFirst strip"],
    [Number.prototype, "compareTo doubleValue intValue longValue"],
    [Boolean.prototype, "booleanValue"],
  ];
  for (const [owner, names] of java) {
    for (const name of [...names.split(" "), "equals", "getClass", "hashCode"]) {
      /** @this {any} @param {any[]} args */
      const method = function (...args) {
        return callJava(this.valueOf(), name, args);
      };
      Object.defineProperty(owner, name, { value: method, writable: true, configurable: true });
    }
  }
  // The script's `.length()` is rewritten to this.
  Object.defineProperty(String.prototype, "$length", {
    value() {
      return this.length;
    },
  });
}
