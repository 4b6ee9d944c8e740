// Whether an error says something about behaviour ("failed") or nothing ("unbuilt").
"use strict";

const SET_UP = "a working set-up";
const COLOUR = /\x1b\[[0-9;]*m/g;
const FRAME = /^\s+at (?:.*?\()?(.+?):\d+:\d+\)?(?: \{)?$/;
const TEST_CODE = /(^|\/)(__tests__|__mocks__|tests?|specs?)\/|[._-](test|spec)\.\w+$/;
const ASSERTION = /^\w*Assertion\w*|^Error: (expect|assert|Snapshot)/;
const UNRESOLVED =
  /is not a (function|constructor)|Cannot find (module|package)|provide an export named|Failed to (load|resolve)|export is defined on/;
// Assertion libraries and timeouts throw plain errors from their own files.
const VERDICT = /\bexpect|\bassert|snapshot|timed? ?out|Unable to find|process\.exit/i;

/** An error, or the text that a runner made of one, as text with its stack. */
function textOf(error) {
  if (typeof error !== "object" || !error) return String(error).replace(COLOUR, "");
  const frames = String(error.stack || "").split("\n").filter((line) => FRAME.test(line));
  return [`${error.name || "Error"}: ${error.message}`, ...frames].join("\n").replace(COLOUR, "");
}

function owner(file, report, unit) {
  if (file.includes(__dirname)) return "node";
  if (file.includes("node_modules")) return "library";
  const inside = /^(file:|\/|\w:)/.test(file) ? report.unit(file) : "..";
  if (inside.startsWith("..")) return "node";
  return inside === unit || TEST_CODE.test(inside) ? "test" : "source";
}

function outcomeOf(text, report, unit) {
  const lines = text.split("\n");
  if (ASSERTION.test(lines[0])) return "failed";
  if (UNRESOLVED.test(lines[0])) return "unbuilt";
  const owners = lines
    .map((line) => FRAME.exec(line))
    .filter(Boolean)
    .map((frame) => owner(frame[1], report, unit))
    .filter((name) => name !== "node");
  if (owners.includes("source")) return "failed";
  if (/^ReferenceError|ERR_INVALID_ARG_VALUE.*method/.test(lines[0])) return "unbuilt";
  const fromLibrary = owners[0] === "library" && owners.includes("test");
  return fromLibrary && !VERDICT.test(lines[0]) ? "unbuilt" : "failed";
}

exports.messageOf = (error) =>
  textOf(error)
    .split("\n")
    .filter((line) => !/^\s+at /.test(line))
    .join("\n");

/** The error's message and those of the errors behind it, as when `fetch` wraps a socket's. */
function causesOf(error, depth = 0) {
  if (!error || depth > 5) return [];
  const inner = [error.cause, ...(Array.isArray(error.errors) ? error.errors : [])];
  return [textOf(error), ...inner.flatMap((cause) => causesOf(cause, depth + 1))];
}

function passesThroughSource(text, report, unit) {
  const frames = text.split("\n").map((line) => FRAME.exec(line));
  return frames.some((frame) => frame && owner(frame[1], report, unit) === "source");
}

/** The outcome and message of a test that threw, whether in its body or in a hook. */
exports.red = (error, report, unit, inHook) => {
  const text = textOf(error);
  const ownReason = UNRESOLVED.test(text) || passesThroughSource(text, report, unit);
  return {
    outcome: inHook ? "unbuilt" : outcomeOf(text, report, unit),
    message: exports.messageOf(error),
    lacks: inHook && !ownReason ? SET_UP : "",
    causes: ASSERTION.test(text) ? "" : causesOf(error).map(exports.messageOf).join("\n"),
  };
};
