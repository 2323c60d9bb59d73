// Numbers and dates as people read them. What isn't known is said to be unknown.

const known = (format) => (value) => (value == null ? "unknown" : format(value));
const dated = (options) => {
  let format;
  return known((at) => (format ??= new Intl.DateTimeFormat("en-GB", options)).format(new Date(at)));
};

export const count = known((value) => value.toLocaleString("en"));
export const score = known((value) => value.toFixed(2));
export const percent = known((value) => `${Math.round(value * 100)}%`);
export const day = dated({ day: "numeric", month: "short" });
export const moment = dated({ day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit" });

export const dollars = known((value) => {
  if (value > 0 && value < 0.001) return "<$0.001";
  return `$${value.toFixed(value > 0 && value < 0.1 ? 3 : 2)}`;
});

export const seconds = known((value) => {
  const whole = Math.round(value);
  return whole < 60 ? `${value.toFixed(1)} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
});

export function change(value) {
  if (value === 0) return "no change";
  const size = Math.abs(value);
  return (value < 0 ? "−" : "+") + (size < 0.0005 ? size.toPrecision(1) : size.toFixed(3));
}

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const arrow = ({ source, target }) => `${source} → ${target}`;
export const total = (values) => (values.includes(null) ? null : values.reduce((sum, value) => sum + value, 0));
