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
- id: forge-tests
  name: forge tests
  description: List the tests that the push is likeliest to break, unless it has a passing run.
  entry: forge hook push-tests
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: forge-tests-run
  name: forge tests --run
  description: Run those tests, the likeliest first. A failure stops the push.
  entry: forge hook push-run
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: forge-gate
  name: forge gate
  description: Stop a push that has no recorded passing run.
  entry: forge hook push-gate
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
