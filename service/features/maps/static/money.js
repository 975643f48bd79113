// Dollars as people read them. These give the same text as service/core/formatting.py.

const [WHOLE, HUNDREDTHS] = [0, 2].map(
  (maximumFractionDigits) =>
    new Intl.NumberFormat("en-US", { maximumFractionDigits, roundingMode: "halfEven" }),
);

/**
 * Round as Python does: by the number's exact binary value, with a true half going to the even
 * digit. Given a number, Intl would round its shortest decimal form, and take 1.005 for a half.
 * @param {number} size
 * @param {Intl.NumberFormat} format
 */
const rounded = (size, format) => format.format(/** @type {`${number}`} */ (size.toFixed(60)));

/** An amount that rounds to $0 has no sign. @param {number} amount @param {boolean} signed */
const signOf = (amount, signed) => (amount < -0.5 ? "-" : signed && amount > 0.5 ? "+" : "");

/** To the dollar: `$1,234,567`. With `signed`, a gain starts with `+`. @param {number} amount */
export function dollars(amount, { signed = false } = {}) {
  return `${signOf(amount, signed)}$${rounded(Math.abs(amount), WHOLE)}`;
}

/** For a sentence: `$1.23M`, `$45k`. With `signed`, a gain starts with `+`. @param {number} amount */
export function shortDollars(amount, { signed = false } = {}) {
  const [size, sign] = [Math.abs(amount), signOf(amount, signed)];
  if (size >= 999_995_000) return `${sign}$${rounded(size / 1e9, HUNDREDTHS)}B`;
  if (size >= 999_500) return `${sign}$${rounded(size / 1e6, HUNDREDTHS)}M`;
  if (size >= 10_000) return `${sign}$${rounded(size / 1e3, WHOLE)}k`;
  return dollars(amount, { signed });
}
