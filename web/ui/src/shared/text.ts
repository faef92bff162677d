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

/** The command that joins a cluster. The link is quoted, since a crafted one could hold a command of its own. */
export function joinCommand(joinUrl: string): string {
  return `mobilestorm node --join '${joinUrl.replaceAll("'", String.raw`'\''`)}'`;
}
