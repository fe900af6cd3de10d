// Part of the prelude: puts `Date` on the virtual clock in UTC, and `Math.random` on the seeded sequence.

/**
 * @param {(operation: string, ...args: any[]) => any} ask
 * @param {boolean} nashorn
 */
function installClock(ask, nashorn) {
  const { Date: Real, Reflect, Symbol } = globalThis;
  /** @type {any} */
  const methods = Real.prototype;
  for (const field of ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
    methods["get" + field] = methods["getUTC" + field];
    methods["set" + field] = methods["setUTC" + field];
  }
  methods.getDay = methods.getUTCDay;
  methods.getYear = function () {
    return this.getUTCFullYear() - 1900;
  };
  methods.getTimezoneOffset = () => 0;
  const layouts = { toString: "$1 $3 $2 $4 $5 GMT+0000 (ZONE)", toDateString: "$1 $3 $2 $4", toTimeString: "$5 GMT+0000 (ZONE)" };
  for (const [name, layout] of Object.entries(layouts)) {
    methods[name] = function () {
      return this.toUTCString().replace(/(\w+), (\d+) (\w+) (\S+) (\S+) GMT/, layout.replace("ZONE", nashorn ? "UTC" : "GMT"));
    };
  }
  // These need the data of a locale.
  for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
    methods[name] = () => ask("unsupported", name + "()");
  }
  Number.prototype.toLocaleString = methods.toLocaleString;

  const parseInHostZone = Real.parse;
  /** @param {any} text */
  const parse = (text) => {
    const trimmed = String(text).trim();
    const hasZone = /^[-\d]+$|Z$|GMT|UTC|:\d\d(\.\d+)? ?[+-]\d/.test(trimmed);
    return parseInHostZone(hasZone ? trimmed : trimmed + (/^\d+-\d+-\d+[T ]/.test(trimmed) ? "Z" : " GMT"));
  };
  /** @param {any[]} args */
  const instant = (args) => {
    if (args.length !== 1) return args.length ? Reflect.apply(Real.UTC, null, args) : ask("now");
    if (typeof args[0] === "object" && args[0] !== null && !(args[0] instanceof Real)) {
      const primitive = nashorn ? undefined : args[0][Symbol.toPrimitive]?.("default");
      return typeof primitive === "number" ? primitive : parse(args[0]);
    }
    return typeof args[0] === "string" ? parse(args[0]) : args[0];
  };
  Real.parse = parse;
  Real.now = () => ask("now");
  methods.constructor = globalThis.Date = new Proxy(Real, {
    construct: (_, args, target) => Reflect.construct(Real, [instant(args)], target),
    apply: () => new Real(ask("now")).toString(),
  });
  Math.random = () => ask("random");
}
