# Runs the whole pipeline in one job, with approval by comment. It uses fewer minutes than the reusable workflow,
# but only the sandbox keeps the code that it runs away from a token with write access.
name: fix-issue

on:
  issues:
    types: [labeled]
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]

jobs:
  fix-issue:
    if: >-
      github.event.label.name == 'fix-issue' || github.event.label.name == 'ready-to-code'
      || (github.event.comment.user.type == 'User' && (contains(github.event.comment.body, '/fix-issue')
      || (github.event.comment.in_reply_to_id && github.event.pull_request.head.repo.full_name == github.repository)))
    runs-on: ubuntu-24.04
    cache-mode: read
    concurrency:
      # A question need not wait for the work.
      group: ${{ startsWith(github.event.comment.body, '/fix-issue ask ') && github.event.comment.id || 'fix-issue' }}
      queue: max
    permissions: { actions: write, checks: read, contents: write, issues: write, pull-requests: write, statuses: read }
    steps:
      - uses: OWNER/fix-issue@v1
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          # openai-api-key: ${{ secrets.OPENAI_API_KEY }} # instead, or as well to have OpenAI review
