# What each setting means, in the manual's order. Keys, defaults and limits come from the schema in src/core/config/config.ts.
# A pair is the meaning and, where the schema has no default, what applies without the setting.
version: The file's format.
approval: Who or what approves a plan. See [the gate](setup.md#the-gate).
budget: Dollars for one piece of work, over all its stages and runs.
base:
  - The branch that work starts from.
  - the default branch
setup:
  - Commands that prepare a fresh checkout.
  - the planner's
checks:
  - Up to 20 names, each with its [check](configuration.md#checks).
  - the planner's
attempts: How often the implementer may submit commits that fail.
retro.auto: Holds a [retro](retro.md) when one of fix-issue's pull requests is merged or closed.
retro.repositories: Other repositories, as `owner/name`, in which a retro may file. It takes the `upstream-token` secret.
diagnose: "`true` [diagnoses](diagnose.md) every bug before it is planned."
assertions: "`keep` refuses a change that alters or removes lines of existing tests."
format: Format or generate commands, run before the checks. What they change is committed.
review: "The [lenses](review.md#lenses): any of `correctness`, `conventions`, `coverage`, `security`, `performance` and `scope`, or `none`. The repository's own run as well."
ci.gate: "`false`, or just `ci: none`, marks ready without looking at CI."
ci.starts: "`ready` is for CI that skips drafts: promote after a clean review, and go back to draft on red. It needs an App or a `push-token`, and `ready_for_review` among CI's triggers."
ci.only: If given, only checks or workflows of these names decide. `*` is a wildcard.
ci.ignore: Checks or workflows that never decide, such as `license/*`.
ci.wait: How long a job may wait for CI. At most `30m`.
ci.grace: How long after a push checks may take to appear. At most `30m`.
caps.rounds: Review rounds that may end in must-fix findings.
caps.pushes: Pushes before the work escalates.
caps.failed-reviews: Incomplete reviews in a row.
caps.passes: Passes between one command and the next.
triage.budget: Dollars for one [triage](triage.md). It is no part of `budget`.
triage.per-day: Runs in 24 hours, beyond which only a writer's command gets a triage.
triage.upstream: Repositories, as `owner/name`, in which triage may file an issue.
priorities:
  - Labels that rank an [umbrella's](triage.md#umbrellas) items, most urgent first.
  - the usual names
labels.duplicate: The [label](triage.md#labels) for an issue that another covers.
labels.blocked: The label for an issue that waits for another.
labels.needs-info: The label for an issue that waits for its author's answers.
labels.feature: The label for a request that a maintainer has to decide on.
labels.triaged: The label for an issue that waits for a maintainer.
labels.ready-to-code: The label for an issue that is clear enough to work on.
labels.ready-for-merge: The [outcome](review.md#the-outcome) of a review that found nothing to fix.
labels.requires-manual-review: The outcome of a review that a person must look at.
labels.escalation: The label for an escalation.
patterns.branch: "The branch of a change. May also use `{type}`: `fix`, `feat`, `docs`, `perf` or `chore`."
patterns.diagnosis: The branch of a diagnosed fix.
patterns.commit: A commit's first line. May also use `{number}` and `{type}`.
patterns.title: The pull request's title. May also use `{number}` and `{type}`.
reviewers: Logins, or teams as `org/team`, whose [review is requested](following.md#notifications) when the pull request is ready.
transcripts: "`false` keeps no [transcripts](following.md#transcripts), which are public in a public repository."
sign-off: Adds `Signed-off-by` to each commit.
sign-commits: Has GitHub [sign the commits](setup.md#signed-commits). `auto` does so where a branch rule requires it.
protect.paths: Globs that only a person may push, beside the [built-in ones](security.md#what-publish-refuses).
protect.except: Globs that are not protected after all, such as `AGENTS.md`.
models:
  - A model, or `{ model, effort, provider }`, for each role.
  - "[by role](providers.md#models)"
provider: Who serves the roles that name no provider.
providers: Each [provider's](providers.md) address, and how to sign in to it.
prices: "[Prices](providers.md#cost) for other models, or in place of the built-in ones."
deadlines.plan: How long planning may take. At most `1h`.
deadlines.implement: How long implementing may take. At most `5h`.
deadlines.review: How long the lenses may take, and again the judge. At most `1h`.
sandbox: "`none` runs commands unconfined."
allow.hosts: Hosts that the sandbox may reach, beside the package registries.
allow.paths: Files and folders that the sandbox shows, read-only, beside the system, the checkout and the toolchains. Each starts with `/` or `~/`.
allow.secrets-in: Globs of files that may hold what looks like a secret, such as test keys. The run's own secrets are refused there too.
allow.variables: Variables that are passed into the sandbox.
limits.memory: How much memory a sandboxed command may use, such as `8GB`. By default nine tenths of the machine's.
limits.processes: How many processes and threads a sandboxed command may have at once.
limits.disk: How much a sandboxed command may write.
