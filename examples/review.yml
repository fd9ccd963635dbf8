name: review

on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review, labeled, edited]
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]
  merge_group: # lets a required check report to a merge queue

jobs:
  review:
    uses: OWNER/fix-issue/.github/workflows/review.yml@v1
    # `contents: write` is only needed to resolve the threads of fixed findings.
    permissions: { actions: read, contents: write, issues: read, pull-requests: write }
    secrets:
      anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
      # openai-api-key: ${{ secrets.OPENAI_API_KEY }} # instead, or as well to have OpenAI review
