// Part of the prelude: Nashorn lacks what came after ECMAScript 5.1, and has Java's methods on primitives.

/** @param {(target: any, name: string, args: any[]) => any} callJava */
function installNashorn(callJava) {
  removeBuiltIns([
    [String.prototype, "includes matchAll normalize padEnd padStart trimEnd trimStart"],
    [String, "fromCodePoint raw"],
    [Array.prototype, "copyWithin entries fill find findIndex flat flatMap includes keys values"],
    [Array, "from of"],
    [Object, "assign entries fromEntries getOwnPropertyDescriptors getOwnPropertySymbols is values"],
    [Number, "isFinite isInteger isNaN isSafeInteger parseFloat parseInt"],
    [Math, "acosh asinh atanh cbrt clz32 cosh expm1 fround hypot imul log10 log1p log2 sign sinh tanh trunc"],
    [globalThis, "AggregateError BigInt Map Promise Proxy Reflect Set Symbol WeakMap WeakRef WeakSet"],
  ]);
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
