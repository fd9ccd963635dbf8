// Without timings from an earlier run, vitest starts the largest files first. The longest tests here are in the smallest.
import { BaseSequencer } from 'vitest/node';

const LONGEST = [
  /\/test\/(scenarios\/crash|scenarios\/promises|faults\/random)/,
  /\/test\/scenarios\//,
  /\/test\/act\//,
  /\/test\/(cli|containment|properties|unit\/text|unit\/workspace)\//,
  /./,
];

const rank = ({ moduleId }) => LONGEST.findIndex((pattern) => pattern.test(moduleId));

export class LongestFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}
