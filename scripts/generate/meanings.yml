# What each setting means, in the manual's order. Keys, defaults and limits come from the schema in src/core/config/config.ts.
# A pair is the meaning and, where the schema has no default, what applies without the setting.
version: The file's format version.
approval: How [plans are approved](setup.md#the-gate).
budget: Dollars for one piece of work, across all runs.
base:
  - The branch to start from.
  - default branch
setup:
  - Commands that prepare a fresh checkout.
  - planner's choice
checks:
  - Up to 20 named [checks](configuration.md#checks).
  - planner's choice
attempts: How often the implementer may submit commits that fail the checks or the proof.
retro.auto: Runs a [retro](retro.md) when fix-issue's pull request is merged or closed.
retro.repositories: Other repositories (`owner/name`) where a retro may open issues.
diagnose: "[Diagnoses](diagnose.md) every bug before planning."
questions:
  - Lets a model [ask you](conversation.md#when-a-model-asks-you) once.
  - not in scripts
assertions: "`keep` refuses changes to existing test lines."
format: Commands run before the checks. Their changes are committed.
review: "The [lenses](review.md#lenses), or `none`. You can add `security`, `performance` and `scope`."
tester: "Where [the tester](review.md#independent-tests) works: on fix-issue's `own` pull requests, or on `all`. It is `all` if you list it in `review`."
ci.gate: "`false`, or `ci: none`, ignores CI."
ci.starts: "Use `ready` if CI skips drafts: a clean review ends the draft, and failed CI restores it. This needs an App or `push-token`, and CI's `ready_for_review` trigger."
ci.only: Only these checks or workflows count. `*` is a wildcard.
ci.ignore: Checks or workflows to ignore.
ci.wait: How long a job waits for CI. At most `30m`.
ci.grace: How long checks may take to appear. At most `30m`.
caps.rounds: Review rounds with must-fix findings before [escalating](commands.md#caps).
caps.pushes: Pushes before escalating.
caps.failed-reviews: Consecutive incomplete reviews before escalating.
caps.passes: Passes without a command before escalating.
ask.budget: Dollars for one [question](conversation.md), separate from `budget`.
triage.budget: Dollars for one [triage](triage.md), separate from `budget`.
triage.per-day: Runs in 24 hours before automatic triage pauses.
triage.upstream: Repositories (`owner/name`) where triage may open issues.
priorities:
  - Labels that rank an [umbrella's](triage.md#umbrellas) items, most urgent first.
  - common names
labels.duplicate: Renames this [label](commands.md#labels).
labels.blocked: Renames this label.
labels.needs-info: Renames this label.
labels.feature: Renames this label.
labels.triaged: Renames this label.
labels.ready-to-code: Renames this label.
labels.ready-for-merge: Renames this label.
labels.requires-manual-review: Renames this label.
labels.escalation: Renames this label.
patterns.branch: "The branch name. Also takes `{type}`: `fix`, `feat`, `docs`, `perf` or `chore`."
patterns.diagnosis: The branch name after a diagnosis.
patterns.commit: The commit subject. Also takes `{number}` and `{type}`. `{subject:lower}` begins in lower case.
patterns.title: The pull request's title. Also takes `{number}`, `{type}` and `{title:lower}`.
reviewers: Users or teams (`org/team`) [asked to review](following.md#notifications) a ready pull request.
transcripts: Saves [transcripts](following.md#transcripts), which are public in a public repository.
sign-off: Adds `Signed-off-by` to commits.
sign-commits: "`true` has GitHub [sign commits](setup.md#signed-commits), `false` never does, and `auto` follows the branch rules."
protect.paths: Additional [protected paths](security.md#what-publish-refuses), which only a person may push.
protect.except: Exceptions to the protected paths.
models:
  - A model, or `{ model, effort, provider }`, for each role.
  - "[by role](providers.md#models)"
provider:
  - The provider of every role that names none.
  - "[by your keys](providers.md#models)"
providers: Each [provider's](providers.md) address and sign-in.
prices: "Adds or overrides model [prices](providers.md#cost)."
deadlines.plan: Time for planning. At most `1h`.
deadlines.setup: Time for each setup command. At most `2h`.
deadlines.implement: Time for implementing, without the setup. At most `5h`.
deadlines.review: Time for the lenses, and again for the tester, its tests and the judge. At most `1h`.
deadlines.hunks: Time for finding [untested hunks](proof.md#untested-hunks). At most `1h`.
sandbox: "`none` runs commands without a sandbox."
allow.hosts: Hosts the sandbox may reach, besides package registries.
allow.paths: Extra read-only paths in the sandbox, starting with `/` or `~/`.
allow.secrets-in: Files that may contain test keys. The run's own secrets are still refused.
allow.variables: Environment variables passed into the sandbox.
limits.memory:
  - Memory per sandboxed command, such as `8GB`.
  - 90% of the machine's
limits.processes: Processes and threads per sandboxed command.
limits.disk: Disk writes per sandboxed command.
