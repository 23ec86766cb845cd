# `verbose`, because pre-commit hides what a passing hook says, and advice passes.
# `always_run`, because pre-commit would skip a commit that only deletes files.
- id: forge-staged
  name: forge staged
  description: Judge the index against FORGE_TASK, or with the rules that need no task.
  entry: forge hook pre-commit
  language: python
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: forge-lean
  name: forge lean
  description: Judge the commit against its message.
  entry: forge hook commit-msg
  language: python
  stages: [commit-msg]
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: forge-push
  name: forge push
  description: Judge each new commit against its own message.
  entry: forge hook pre-push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
