// Part of the prelude: takes from QuickJS what both engines lack, and sorts as they do.

/** @param {[any, string][]} table each owner, with the names of its members */
function removeBuiltIns(table) {
  for (const [owner, names] of table) {
    for (const name of names.split(" ")) delete owner[name];
  }
}

/**
 * @param {(operation: string, ...args: any[]) => any} ask
 * @param {boolean} nashorn
 */
function adaptBuiltIns(ask, nashorn) {
  removeBuiltIns([
    [String.prototype, "at isWellFormed toWellFormed"],
    [Array.prototype, "at findLast findLastIndex toReversed toSorted toSpliced with"],
    [Array, "fromAsync"],
    [Object, "groupBy hasOwn"],
    [Math, "f16round sumPrecise"],
    [JSON, "isRawJSON rawJSON"],
    [Set.prototype, "difference intersection isDisjointFrom isSubsetOf isSupersetOf symmetricDifference union"],
    [Map.prototype, "getOrInsert getOrInsertComputed"],
    [Map, "groupBy"],
    [globalThis, "Iterator"],
  ]);

  // The engines ask only whether a comparison is negative, so that `a > b` moves nothing.
  const sort = Array.prototype.sort;
  Array.prototype.sort = function (/** @type {any} */ compare) {
    if (typeof compare !== "function") return sort.call(this, compare);
    return sort.call(this, (a, b) => (compare(a, b) < 0 ? -1 : Number(compare(b, a) < 0)));
  };

  // QuickJS compares code points. Java's collator looks at the letters, then at accents and blanks, then at case.
  const normalize = String.prototype.normalize;
  /** @param {string} text */
  const levels = (text) => {
    const split = normalize.call(text, "NFD");
    const letters = split.toLowerCase().replace(/[\p{M}\s-]/gu, "");
    const signsFirst = letters.replace(/ß/g, "ss").replace(/[^\p{L}\p{N}]/gu, "\0$&");
    return [signsFirst, split.toLowerCase(), split.replace(/\p{Lu}/gu, "\uffff")];
  };
  String.prototype.localeCompare = function (/** @type {any} */ other, /** @type {any[]} */ ...options) {
    if (options.length && !nashorn) return ask("unsupported", "`localeCompare` with a locale");
    const [own, theirs] = [levels(String(this)), levels(String(other))];
    for (let level = 0; level < own.length; level++) {
      if (own[level] !== theirs[level]) return own[level] < theirs[level] ? -1 : 1;
    }
    return 0;
  };
}
