name: Checkout test double
description: The part of actions/checkout that this product's workflows use.
inputs:
  ref:
    description: A branch, a full ref or a commit. The event's commit by default.
  token:
    description: The token to fetch with.
    default: ${{ github.token }}
  fetch-depth:
    description: How many commits to fetch. 0 fetches all history of all branches.
    default: "1"
  persist-credentials:
    description: Whether later steps can use the token through git.
    default: "true"
runs:
  using: node24
  main: checkout.mjs
