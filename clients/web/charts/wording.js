// Numbers and phrases for people to read. 64-bit integers come as strings, as protobuf's JSON has them.

const grouped = (count) => Number(count).toLocaleString("en");
const counted = (count, noun) => `${grouped(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const skillText = (skill) => (skill === null ? "–" : `${skill > -0.01 ? "+" : "−"}${Math.trunc(Math.abs(100 * skill) + 1e-9)}%`);

// Four significant digits, or as many more as it takes to show differences of the size of `spread`.
function brief(value, spread = 0) {
  const size = Math.abs(value);
  if (size <= 1e-9 * spread) return "0";
  const digits = spread > 0 ? Math.min(Math.max(Math.ceil(Math.log10(size / spread)) + 3, 4), 15) : 4;
  const rounded = Number(value.toPrecision(size < 1e9 ? Math.max(digits, Math.ceil(Math.log10(size))) : digits));
  return size >= 1e9 || size < 1e-4 ? rounded.toExponential() : String(rounded);
}

function duration(ms) {
  const units = [[864e5, "d"], [36e5, "h"], [6e4, "min"], [1e3, "s"], [1, "ms"], [1e-3, "µs"]];
  const [size, name] = units.find(([size]) => ms >= size) ?? units.at(-1);
  return `${Number((ms / size).toPrecision(3))} ${name}`;
}

// "12 steps (1 h)".
const stepsText = (steps, stepMs) => counted(steps, "step") + (stepMs && steps > 0 ? ` (${duration(steps * stepMs)})` : "");

// "2024-02-01 13:00:00", which is how Sweden writes it.
const timeText = (ms, utc) => new Date(ms).toLocaleString("sv", { timeZone: utc ? "UTC" : undefined });

// "STATE_WARMING_UP" gives "warming up".
const enumText = (name) => name.slice(name.indexOf("_") + 1).toLowerCase().replaceAll("_", " ");

// Shows control and direction characters as escapes, so that one name cannot pass for another.
const printable = (text) => text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
