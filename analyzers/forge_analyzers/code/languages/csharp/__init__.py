from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import TEST_FILES, Language

CSHARP = Language(
    name="csharp",
    extensions=".cs",
    grammar="tree_sitter_c_sharp.language",
    import_reader=f"{__name__}.imports.read",
    broad_errors=Names("Exception"),
    debuggers=Names("*Debugger.Break *Debugger.Launch"),
    print_calls=Names("Console.Write* System.Console.Write*"),
    log_calls=Names("*ogger.Log* Log.* Debug.Write* Trace.Write*"),
    environment=Names("GetEnvironmentVariable"),
    suppressions=Names("SuppressMessage ReSharperdisable*"),
    unimplemented=Names("NotImplementedException"),
    test_files=TEST_FILES + "*Test *Tests *TestCase *Spec",
    test_marks=Names("Fact Theory Test TestCase TestMethod"),
    assertions=Names("*Assert.* *.Should().*"),
    skip_marks=Names(
        "Ignore Explicit Fact(*Skip=*) Theory(*Skip=*) Assert.Ignore Assert.Skip"
        " InlineData(*Skip=*) TestCase(*Ignore=*) Assert.Inconclusive Assert.Pass Skip.If*"
    ),
    test_run_signs=Names('*"xunit*"* *"nunit*"* *"testhost*"*'),
    case_marks=Names("InlineData TestCase DataRow"),
    entry_points=Names("Program Main Startup"),
    inert_marks=Names("Serializable Obsolete Suppress*"),
    settings_files=Names("*.csproj *.props *.targets"),
    manifests=((Names("*.csproj directory.*.props"), f"{__name__}.manifests.read_project"),),
    generated_files=Names("*.designer.cs *.g.cs"),
)
