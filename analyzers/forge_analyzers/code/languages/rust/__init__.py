from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.outline import Role, Symbol

_TEST_MARKS = Names("test rstest test_case quickcheck wasm_bindgen_test")


def _role(symbol: Symbol, is_member: bool, around: Symbol | None) -> Role:
    if symbol.kind in ("function", "method") and _TEST_MARKS.has_any(symbol.marks):
        return "test"
    if "macro_rules" in symbol.heading:
        return "fixture"
    of_a_trait = is_member and around and (around.bases or around.kind == "interface")
    return "override" if of_a_trait else ""


RUST = Language(
    name="rust",
    extensions=".rs",
    grammar="tree_sitter_rust.language",
    import_reader=f"{__name__}.imports.read",
    names_in_strings=r"\{([^\W\d]\w*+)[:}]",
    errors_are_values=True,
    debuggers=Names("dbg!"),
    print_calls=Names("print! println! eprint! eprintln!"),
    aside_print_calls=Names("eprint! eprintln!"),
    log_calls=Names("trace! debug! info! warn! error! log.* tracing.*"),
    log_modules=Names("log tracing"),
    environment=Names("env"),
    suppressions=Names("allow"),
    unimplemented=Names("todo unimplemented"),
    type_tests=Names("is_finite is_nan"),
    fragment="fn f() {{\n{}\n}}",
    tests_go_by_folder=True,
    inline_tests=True,
    assertions=Names("assert* *.assert* debug_assert* prop_assert*"),
    skip_marks=Names("ignore should_panic() cfg_attr(*,ignore*) cfg(any()) cfg(false) cfg(FALSE)"),
    test_run_signs=Names("cfg!(test)*"),
    case_marks=Names("case test_case"),
    is_private=lambda symbol: "pub" not in symbol.heading,
    role_of=_role,
    fixture_noun="macro",
    entry_points=Names("main"),
    constructors=Names("new"),
    inert_marks=Names("derive inline allow must_use doc"),
    package_files=Names("mod"),
    names_need_import=True,
    resolver=f"{__name__}.resolver.RustResolver",
    settings_files=Names("Cargo.toml Cargo.lock build.rs rust-toolchain*"),
    package_manifests="Cargo.toml",
    manifests=((Names("cargo.toml"), f"{__name__}.manifests.read_cargo"),),
    member_marks=("::",),
    members_need_dot=True,
    starts_process="Command. .cargo_bin(",
    unit_reader=f"{__name__}.units.RustUnits",
)
