from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.outline import Role, Symbol

# The standard library calls these through its interfaces.
_PROTOCOL = Names(
    "String GoString Error Unwrap Is As Format Len Less Swap Push Pop Close Seek Flush Scan Value"
    " Set Get Open Stat Lock Unlock ServeHTTP RoundTrip Handle Enabled LogValue Done Err"
    " Read* Write* Marshal* Unmarshal* Gob*"
)
_TESTERS = ("t", "b", "tb")


def _role(symbol: Symbol, is_member: bool, _around: Symbol | None) -> Role:
    name = symbol.name
    rest = name.removeprefix("Test").removeprefix("Example").removeprefix("Fuzz")
    named_as_test = rest != name and not rest[:1].islower()
    if is_member:  # a suite's method is run by a test function of another name
        return "override" if name in _PROTOCOL or named_as_test else ""
    if name in ("init", "TestMain", "_"):
        return "hook"
    return "test" if symbol.kind == "function" and named_as_test else ""


GO = Language(
    name="go",
    extensions=".go",
    grammar="tree_sitter_go.language",
    import_reader=f"{__name__}.imports.read",
    directives=Names("//go:* //+build* //Output:*"),
    errors_are_values=True,
    debuggers=Names("runtime.Breakpoint spew.Dump"),
    print_calls=Names("fmt.Print* println"),
    log_calls=Names(
        "log.Print* slog.* logger.* *.logger.* *.log.* logrus.* fmt.Fprint*(os.Stderr)"
    ),
    log_modules=Names("fmt log log/slog"),
    environment=Names("Getenv LookupEnv"),
    suppressions=Names("nolint* lint:ignore* nosec*"),
    test_files=Names("*_test"),
    finds_tests="by name",
    assertions=Names(
        "assert* require.* Expect*"
        + "".join(f" {tester}.Error* {tester}.Fatal* {tester}.Fail*" for tester in _TESTERS)
    ),
    skip_marks=Names(
        "t.Skip* b.Skip* tb.Skip* *.T().Skip* XIt XDescribe PIt PDescribe Skip os.Exit(0)"
        " //go:build* //+build*"
    ),
    focus_marks=Names("FDescribe FContext FIt"),
    test_run_signs=Names('*testing.Testing()* *Lookup("test.*!=nil* *os.Args*.test"*'),
    is_private=lambda symbol: not symbol.name[0].isupper(),
    role_of=_role,
    entry_points=Names("main init"),
    implements_by_methods=True,
    package_manifests="go.mod",
    folders_are_packages=True,
    runs_at_import=True,
    resolver=f"{__name__}.resolver.GoResolver",
    starts_process="exec.",
    unit_reader=f"{__name__}.units.GoUnits",
    vendors_packages=True,
    settings_files=Names("go.mod go.sum go.work"),
    manifests=((Names("go.mod"), f"{__name__}.manifests.read_module"),),
    generated_files=Names("*.pb.go *_generated.go"),
)
