# `verbose` because pre-commit hides the warnings of a hook that passes.
- id: ledgergate-sync
  name: ledgergate plan index
  description: Refresh plan.md from the workflow's own plan, in the same commit.
  entry: ledgergate hook sync
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0
- id: ledgergate-commit
  name: ledgergate commit gate
  description: Refuse work until the review verdict and the lessons allow it.
  entry: ledgergate hook commit
  language: python
  stages: [commit-msg]
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0
- id: ledgergate-push
  name: ledgergate push gate
  description: Refuse a push that claims a completion its commits don't bear out.
  entry: ledgergate hook push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0
