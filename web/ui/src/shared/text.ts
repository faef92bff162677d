/** Dresses one of the appliance's messages, which are written for a terminal, as a sentence. */
export function sentence(message: string): string {
  const capitalised = message.replace(
    /^\p{Ll}+(?=[,:;]?(\s|$))/u,
    (word) => word.charAt(0).toUpperCase() + word.slice(1),
  );
  return /[.!?]$/.test(capitalised) ? capitalised : `${capitalised}.`;
}

/** "1 node", "2 nodes". */
export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** A rate, with a decimal only while it matters. */
export function rate(perSecond: number): string {
  return perSecond.toFixed(perSecond > 0 && perSecond < 9.95 ? 1 : 0);
}

/** A length of time in its two largest units: "45 s", "3 min 20 s", "2 h 5 min". */
export function duration(seconds: number): string {
  const whole = Math.max(Math.round(seconds), 0);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return twoUnits(Math.floor(whole / 60), "min", whole % 60, "s");
  return twoUnits(Math.floor(whole / 3600), "h", Math.floor(whole / 60) % 60, "min");
}

function twoUnits(large: number, largeUnit: string, small: number, smallUnit: string): string {
  return small ? `${large} ${largeUnit} ${small} ${smallUnit}` : `${large} ${largeUnit}`;
}

/** A share, rounded down so that 100% means all. */
export function percent(part: number, whole: number): string {
  return `${Math.min(Math.floor((100 * part) / Math.max(whole, 1)), 100)}%`;
}

const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const dayAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

/** One of the API's times, with its date unless that is today. */
export function clock(time: string): string {
  const at = new Date(time);
  return (at.toDateString() === new Date().toDateString() ? timeOfDay : dayAndTime).format(at);
}

/** The command that joins a cluster. The link is quoted, since a crafted one could hold a command of its own. */
export function joinCommand(joinUrl: string): string {
  return `mobilestorm node --join '${joinUrl.replaceAll("'", String.raw`'\''`)}'`;
}
