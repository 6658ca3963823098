// mdBook ranks by single words, so a section that often cites "Theorem 1" beats the one that states
// it. This puts the sections that hold the query as a phrase first.

(() => {
  /** So that "C1" and "C_1" find "C₁", and "Azuma-Hoeffding" finds "Azuma–Hoeffding". */
  const folded = (text) =>
    text
      .normalize("NFKD")
      .toLowerCase()
      .replace(/[\u0300-\u036f_]/g, "")
      .replace(/[–-]/g, " ")
      .replace(/’/g, "'");

  /** The phrase as whole words. "Theorem 1" is not in "Theorem 10.3" or "Theorem 1.2". */
  function phrase(query) {
    const literal = query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    return new RegExp(`(?<![\\p{L}\\d])${literal}(?![\\p{L}\\d]|\\.\\d)`, "u");
  }

  /** The closeness of the section that has just the query's name. */
  const NAMED = 4;
  /** As many as mdBook puts in an excerpt. */
  const EXCERPT_WORDS = 30;

  /** From 0 for no match up to `NAMED`. */
  function closeness(section, query) {
    const title = folded(section.title);
    const pattern = phrase(query);
    if (title === query || title.startsWith(`${query}:`)) return NAMED;
    if (title.search(pattern) === 0) return 3;
    if (pattern.test(title)) return 2;
    return pattern.test(folded(section.body)) ? 1 : 0;
  }

  /** The section with only its first words, which say what it is about. */
  function opening(section) {
    const words = section.body.split(" ").slice(0, EXCERPT_WORDS);
    return { ...section, body: words.join(" ") };
  }

  const byWords = elasticlunr.Index.prototype.search;
  elasticlunr.Index.prototype.search = function (text, options) {
    const query = folded(text).trim();
    const scores = new Map(byWords.call(this, text, options).map(({ ref, score }) => [ref, score]));
    const result = ([ref, section]) => {
      const found = closeness(section, query);
      const doc = found === NAMED ? opening(section) : section;
      return { ref, doc, closeness: found, score: scores.get(ref) ?? 0 };
    };
    return Object.entries(this.documentStore.docs)
      .map(result)
      .filter(({ closeness, score }) => closeness > 0 || score > 0)
      .sort((a, b) => b.closeness - a.closeness || b.score - a.score);
  };
})();
