name: fix-issue

on:
  issues:
    types: [labeled, unlabeled, closed]
  issue_comment:
    types: [created]
  pull_request:
    types: [closed, synchronize, edited, ready_for_review]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]
  workflow_run:
    workflows: [CI] # the names of your CI workflows
    types: [completed]
    branches: ["fix/**", "diagnose/**"]
  workflow_dispatch:
    inputs:
      issue: { description: Issue or pull request number }
      words: { description: "Or a description, a plan file's path or a failed run's URL" }
      doctor: { description: Or only check the setup, type: boolean }

jobs:
  fix-issue:
    uses: OWNER/fix-issue/.github/workflows/fix-issue.yml@v1
    permissions: { actions: write, checks: read, contents: write, issues: write, pull-requests: write, statuses: read }
    secrets:
      anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
      # openai-api-key: ${{ secrets.OPENAI_API_KEY }} # instead, or as well to have OpenAI review
