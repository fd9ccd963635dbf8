# Moves the major tag, such as v1, to a release once that has passed CI. See CONTRIBUTING.md.
name: Release

on:
  release:
    types: [released]

permissions: {}

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Allow the namespaces that the sandbox and the act tests need
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  # This job can write, so it installs no package.
  tag:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    concurrency:
      group: major-tag
      queue: max
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: gh auth setup-git && node scripts/release.mjs "$GITHUB_REF_NAME"
        env:
          # GitHub refuses the workflow's own token when the tag moves across a change to a workflow file.
          GH_TOKEN: ${{ secrets.RELEASE_TOKEN || github.token }}
