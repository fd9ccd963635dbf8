/** For a Node process that is over before V8's optimising compilers, or its frequent small collections, have paid for themselves. */
export const SHORT_LIVED = ['--no-opt', '--no-maglev', '--liftoff-only', '--min-semi-space-size=16'];
