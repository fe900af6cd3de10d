// Asking the server. Its answer is a line of JSON for each message, and a last one for the result.

const token = new URLSearchParams(location.search).get("token") ?? "";

export class Refusal extends Error {
  /** @param {Problem[]} problems */
  constructor(problems) {
    super(problems[0]?.message);
    this.problems = problems;
  }
}

/** @param {unknown} error @returns {Problem[]} */
export const problemsOf = (error) => (error instanceof Refusal ? error.problems : [{ message: String(error) }]);

const GONE = {
  message: "The studio does not answer",
  remedy: "start `runthrough studio` again, and open its new address",
};

/**
 * @template {keyof Answers} Q
 * @param {Q} question @param {object} [body] @param {(message: Message) => void} [take]
 * @returns {Promise<Answers[Q]>}
 */
export async function ask(question, body = {}, take = () => {}) {
  const request = { method: "POST", body: JSON.stringify({ ask: question, ...body }) };
  const response = await fetch(`/api?token=${encodeURIComponent(token)}`, request).catch(() => undefined);
  if (!response?.body) throw new Refusal([GONE]);
  if (!response.ok) throw new Refusal([{ message: await response.text() }]);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [rest, last] = ["", { type: "refusal", errors: [GONE], answer: undefined }];
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop() ?? "";
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.type === "answer" || message.type === "refusal") last = message;
      else take(message);
    }
  }
  if (last.answer === undefined) throw new Refusal(last.errors);
  return last.answer;
}
