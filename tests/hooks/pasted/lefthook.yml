pre-commit:
  commands:
    forge:
      run: if command -v git-forge >/dev/null; then git-forge hook pre-commit || exit; else echo "forge is not on PATH" >&2; [ "$FORGE_STRICT" != 1 ] || exit; fi
commit-msg:
  commands:
    forge:
      run: if command -v git-forge >/dev/null; then git-forge hook commit-msg "{1}" || exit; else echo "forge is not on PATH" >&2; [ "$FORGE_STRICT" != 1 ] || exit; fi
pre-push:
  commands:
    forge:
      run: if command -v git-forge >/dev/null; then git-forge hook pre-push || exit; else echo "forge is not on PATH" >&2; [ "$FORGE_STRICT" != 1 ] || exit; fi
      use_stdin: true
