default_install_hook_types: [pre-commit, commit-msg, pre-push]
repos:
  - repo: local
    hooks:
      - id: forge-staged
        name: forge staged
        entry: git-forge hook pre-commit
        language: system
        stages: [pre-commit]
        always_run: true
        verbose: true
        pass_filenames: false
      - id: forge-lean
        name: forge lean
        entry: git-forge hook commit-msg
        language: system
        stages: [commit-msg]
        always_run: true
        verbose: true
      - id: forge-push
        name: forge push
        entry: git-forge hook pre-push
        language: system
        stages: [pre-push]
        always_run: true
        verbose: true
        pass_filenames: false
      - id: forge-tests
        name: forge tests
        entry: git-forge hook push-tests
        language: system
        stages: [pre-push]
        always_run: true
        verbose: true
        pass_filenames: false
