# Automatic triage with the root action. Keep it separate from single-job.yml, so that new issues
# do not queue up in front of your fixes. Its token cannot push.
name: fix-issue triage

on:
  issues:
    types: [opened, edited]
  issue_comment:
    types: [created]

jobs:
  triage:
    if: >-
      github.event.sender.type != 'Bot' && github.event.issue.state == 'open'
      && (github.event_name == 'issues'
      || (github.event.comment.user.login == github.event.issue.user.login
      && contains(github.event.issue.labels.*.name, 'needs-info') && !contains(github.event.comment.body, '/fix-issue')))
    runs-on: ubuntu-24.04
    concurrency:
      group: fix-issue-triage-${{ github.event.issue.number }}
      queue: max
    permissions: { actions: read, contents: read, issues: write, pull-requests: read }
    steps:
      - uses: OWNER/fix-issue@v1
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          # openai-api-key: ${{ secrets.OPENAI_API_KEY }} # instead, or as well to have OpenAI review
          auto-triage: true
