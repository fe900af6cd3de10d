// Part of the prelude: Java's objects and the engine's variables as a script sees them, and running it.
// What crosses to the host and back is described in marshal.rs.

/**
 * @param {(operation: string, ...args: any[]) => any} host
 * @param {boolean} nashorn
 */
function connect(host, nashorn) {
  const { Map, Proxy, Set, Symbol, WeakMap } = globalThis;
  const MAX_DEPTH = 200;
  /** @type {WeakMap<object, number>} */
  const numbers = new WeakMap();
  /** The state of one run: proxies by number, functions handed to Java, and what names have come to mean. */
  const fresh = () => ({ proxies: new Map(), functions: new Array(), names: new Map(), receivers: new Map() });
  let state = fresh();

  /** @param {any} value @returns {any} */
  function toHost(value, depth = 0) {
    if (typeof value === "bigint") return Number(value);
    if (value === null || (typeof value !== "object" && typeof value !== "function")) return value;
    if (numbers.has(value)) return ["java", numbers.get(value)];
    if (depth > MAX_DEPTH) ask("unsupported", "handing Java an object that contains itself");
    if (typeof value === "function") return ["function", state.functions.push(value) - 1, value.length];
    if (value instanceof String || value instanceof Number || value instanceof Boolean) return value.valueOf();
    const isArray = Array.isArray(value);
    const parts = [isArray ? "array" : "object"];
    for (const key of Object.keys(value)) {
      if (!isArray) parts.push(key);
      parts.push(toHost(value[key], depth + 1));
    }
    return parts;
  }

  /** @param {any} answer @returns {any} */
  function fromHost(answer) {
    if (typeof answer !== "object" || answer === null) return answer;
    const [tag, content] = answer;
    // QuickJS would hold a whole number as an integer, but not the result of this sum.
    if (tag === "float") return Math.abs(content) < 2 ** 51 && content % 1 === 0 ? content + 0.5 - 0.5 : content;
    if (tag === "throw") throw typeof content === "string" ? new TypeError(content) : fromHost(content);
    if (!state.proxies.has(content)) {
      const proxy = javaObject(tag, ["java", content]);
      numbers.set(proxy, content);
      state.proxies.set(content, proxy);
    }
    return state.proxies.get(content);
  }

  /** @param {string} operation @param {any[]} args */
  function ask(operation, ...args) {
    return fromHost(host(operation, ...args.map((arg) => toHost(arg))));
  }

  /** @param {any} list @returns {any[]} */
  function copy(list) {
    const items = [];
    for (let index = 0, length = list.length; index < length; index++) items.push(list[index]);
    return items;
  }

  /** @param {any} target @param {string} name @param {any[]} args */
  function callJava(target, name, args) {
    // GraalJS reads the variables when the script starts, and so does not see them change.
    if (!nashorn && /^(set|remove)Variable/.test(name) && typeof args[0] === "string") meaning(args[0]);
    return ask("call", target, name, state.receivers.get(target) ?? null, ...args);
  }

  /** @param {string} tag @param {any} handle */
  function javaObject(tag, handle) {
    const text = () => fromHost(host("text", handle));
    /** @type {any} */
    const own = {
      [Symbol.toPrimitive]: (/** @type {string} */ hint) =>
        tag === "date" ? callJava(proxy, "getTime", []) : tag === "number" && hint !== "string" ? Number(text()) : text(),
      [Symbol.iterator]: () => copy(ask("elements", proxy))[Symbol.iterator](),
      [Symbol.hasInstance]: (/** @type {any} */ value) => ask("isInstance", proxy, value),
      toJSON: nashorn ? () => (tag === "number" ? Number(text()) : undefined) : tag === "list" ? undefined : () => ({}),
      [Symbol.isConcatSpreadable]: tag === "list",
      $length: () => callJava(proxy, "length", []),
      __proto__: null,
    };
    /** @param {string} name */
    const method = (name) => (/** @type {any[]} */ ...args) =>
      tag === "class" ? ask("call", proxy, name, ...args) : callJava(proxy, name, args);
    const keys = () => copy(ask("keys", proxy));
    const has = (/** @type {string | symbol} */ name) => ask("has", proxy, String(name));
    const target = tag === "class" || tag === "mock" ? function () {}.bind(null) : tag === "list" && !nashorn ? [] : {};
    /** @type {any} */
    const proxy = new Proxy(target, {
      get(_, name) {
        if (typeof name === "symbol" || name in own) return own[name];
        return host("isMethod", handle, name) ? method(name) : ask("get", proxy, name);
      },
      set: (_, name, value) => ask("set", proxy, name, value) === null,
      has: (_, name) => (nashorn || tag === "list") && has(name),
      ownKeys: () => (Array.isArray(target) ? [...keys(), "length"] : keys()),
      getOwnPropertyDescriptor: (_, name) =>
        name === "length" && Array.isArray(target)
          ? { value: 0, writable: true }
          : !has(name)
            ? undefined
            : { value: proxy[name], writable: true, enumerable: true, configurable: true },
      deleteProperty: (_, name) => ask("delete", proxy, name) === null,
      construct: (_, args) => Object(ask("new", proxy, ...args)),
      apply: (_, __, args) => ask(tag === "class" ? "new" : "apply", proxy, ...args),
    });
    return proxy;
  }

  /** @param {string} path @returns {any} */
  const javaPackage = (path) =>
    new Proxy(
      {},
      {
        get(_, name) {
          if (typeof name === "symbol") return undefined;
          return /^[A-Z]/.test(name) ? ask("class", path + name) : javaPackage(path + name + ".");
        },
      },
    );

  /** @type {any} */
  const globals = globalThis;
  for (const name of ["java", "javax", "org", "com", "edu"]) globals[name] = javaPackage(name + ".");
  for (const name of ["load", "importPackage", "importClass", "JavaImporter", "Intl", "exit", "quit"]) {
    Object.defineProperty(globals, name, { get: () => ask("unsupported", "`" + name + "`") });
  }
  for (const name of ["performance", "queueMicrotask", "atob", "btoa", "navigator"]) delete globals[name];
  globals.Packages = javaPackage("");
  globals.print = () => {};
  globals.Java = {
    type: (/** @type {string} */ name) => ask("class", name.replace(/\$/g, ".")),
    from: (/** @type {any} */ source) => [...source],
    to: (/** @type {any} */ array, /** @type {any} */ type) =>
      String(type).endsWith("List") ? ask("toList", array) : ask("toArray", array),
    extend: () => ask("unsupported", "`Java.extend`"),
  };
  // The script's `for each` is rewritten to this.
  globals.$each = (/** @type {any} */ source) =>
    numbers.has(source) ? ask("values", source) : Object.keys(source ?? {}).map((key) => source[key]);
  for (const name of ["keys", "values", "entries"]) {
    const standard = globals.Object[name];
    globals.Object[name] = (/** @type {any} */ object) => {
      if (!numbers.has(object)) return standard(object);
      if (nashorn) throw new TypeError(String(object) + " is not an Object");
      return ask("unsupported", "`Object." + name + "` on a Java object, for which GraalJS lists its methods,");
    };
  }
  // Whole numbers in JSON are integers to both engines; see marshal.rs.
  const parseJson = JSON.parse;
  JSON.parse = (text, reviver) =>
    parseJson(text, reviver ?? ((_, value) => (typeof value === "number" && value === (value | 0) ? value | 0 : value)));
  installClock(ask, nashorn);
  adaptBuiltIns(ask, nashorn);
  if (nashorn) {
    installNashorn(callJava);
  } else {
    globals.console = { log() {}, info() {}, debug() {}, warn() {}, error() {} };
    globals.S = (/** @type {any[]} */ ...args) => ask("call", ask("class", "org.camunda.spin.Spin"), "S", ...args);
  }
  const builtIn = new Set(Object.getOwnPropertyNames(globals));

  /** What a name means: `{ value, assigned }`, or null if it is no variable. @param {string} name */
  function meaning(name) {
    const known = state.names.get(name);
    if (known === null || (known && (known.assigned || !nashorn))) return known;
    const value = ask("lookup", name);
    if (numbers.has(value)) state.receivers.set(value, name);
    state.names.set(name, value === undefined ? null : { value, assigned: false });
    return state.names.get(name);
  }

  // Stands between a script and the globals, so that assigning to a built-in name lasts for one run.
  const scope = new Proxy(
    {},
    {
      has: (_, name) => name !== "eval" && name !== "arguments" && (!!meaning(String(name)) || builtIn.has(String(name))),
      get: (_, name) => (typeof name === "symbol" ? undefined : meaning(name) ? meaning(name).value : globals[name]),
      set: (_, name, value) => !!state.names.set(name, { value, assigned: true }),
    },
  );

  /** @param {any} error */
  const lineOf = (error) => Number(/<input>:(\d+)/.exec(error instanceof Error ? String(error.stack) : "")?.[1] ?? 0);

  /** Answers `[result]` or `[exception, line]`; the exception null says that a resource has run out. @param {() => any} work */
  function attempt(work) {
    try {
      return [toHost(work() ?? null)];
    } catch (error) {
      const exhausted = error === null || /^(InternalError|RangeError: Maximum call stack)/.test(error instanceof Error ? String(error) : "");
      return [exhausted ? null : numbers.has(Object(error)) ? toHost(error) : String(error), lineOf(error)];
    }
  }

  const exports = {
    /** @type {any} */
    runner: null,

    /** @param {string} source @param {boolean} wantsResult */
    run(source, wantsResult) {
      state = fresh();
      const answer = attempt(() => {
        const result = exports.runner.call(scope, scope, source);
        return wantsResult ? result : null;
      });
      for (const name of Object.keys(globals)) {
        if (!builtIn.has(name)) delete globals[name];
      }
      return answer;
    },

    /** @param {any} number @param {any[]} args */
    callBack: (number, ...args) => attempt(() => state.functions[fromHost(number)](...args.map(fromHost))),

    /** Parses without running, and answers `[line, message]` for a syntax error. @param {string} source */
    check(source) {
      try {
        exports.runner({}, "throw 0;" + source);
      } catch (error) {
        if (error instanceof SyntaxError) return [lineOf(error) || 1, error.message];
      }
      return null;
    },
  };
  return exports;
}
