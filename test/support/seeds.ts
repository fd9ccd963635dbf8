/** The seeds that `SEEDS` names, such as `17,300-400`, or else the usual ones. */
export function seedsOr(usual: string): number[] {
  return (process.env.SEEDS ?? usual).split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}
