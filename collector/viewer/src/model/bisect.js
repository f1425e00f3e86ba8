/**
 * The first index at which sorted values exceed `bound`, or their length.
 * @param {ArrayLike<number>} values
 * @param {number} bound
 * @param {number} [from]
 */
export function firstAbove(values, bound, from = 0) {
  let low = from;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] > bound) high = middle;
    else low = middle + 1;
  }
  return low;
}
