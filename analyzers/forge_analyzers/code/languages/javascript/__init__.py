"""JavaScript and TypeScript, and the components that hold a script inside markup."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import TEST_FILES, Language

_SUITES = ("describe", "context", "suite", "it", "test")
_SKIPS = ("skip", "skipIf", "todo", "fixme", "failing", "fails", "runIf", "ignore")
_LIBRARIES = Names("node next vue nuxt d3 chart three express react")


def _names_a_library(word: str) -> bool:
    return word.endswith(".js") and (word[0].isupper() or word.removesuffix(".js") in _LIBRARIES)


def _queries(names: str) -> str:
    return " ".join(f"javascript/{name}.scm" for name in ("ecmascript", *names.split()))


JAVASCRIPT = Language(
    name="javascript",
    extensions=".js .jsx .mjs .cjs",
    reads_as_prose=_names_a_library,
    grammar="tree_sitter_javascript.language",
    queries=_queries("javascript jsx"),
    import_reader=f"{__name__}.imports.read",
    quotes_are_style=True,
    optional_marks=Names(";"),
    directives=Names("*@jest-environment* *@vitest-environment*"),
    debuggers=Names("debugger"),
    print_calls=Names("console.log console.debug console.dir console.trace console.table"),
    log_calls=Names("console.* log.* logger.* *.log.* *.logger.*"),
    environment=Names("env"),
    suppressions=Names(
        "eslint-disable* @ts-ignore* @ts-expect-error* @ts-nocheck* biome-ignore* oxlint-disable*"
    ),
    type_tests=Names("typeof isArray isFinite isNaN instanceof"),
    package_of_import=f"{__name__}.packages.package_of_import",
    test_files=TEST_FILES + "*.test-d *.cy *.e2e",
    finds_tests="by name or folder",
    tests_go_by_folder=True,
    assertions=Names(
        "assert* *.assert* expect* verify* *.should.* *.should *.expect"
        " t.is t.not t.true t.false t.equal t.deepEqual t.ok t.throws*"
    ),
    skip_marks=Names(
        "xit xtest xdescribe xcontext xspecify this.skip t.skip t.todo ctx.skip context.skip"
        " testInfo.skip pending() process.exit(0) test.fail"
        + "".join(f" {s}.{skip} {s}.*.{skip} {s}.{skip}.*" for s in _SUITES for skip in _SKIPS)
    ),
    focus_marks=Names("fit fdescribe" + "".join(f" {s}.only* {s}.*.only" for s in _SUITES)),
    skip_options=Names("skip todo fails ignore"),
    focus_options=Names("only"),
    test_run_signs=Names(
        '*JEST_WORKER_ID* *env.VITEST* *meta.vitest* *NODE_TEST_CONTEXT* *env*=="test"*'
        ' *typeofjest!=* *typeofvi!=* *typeof*it==*"function"* *typeof*describe==*"function"*'
        ' *argv*"jest"* *argv*"mocha"* *argv*"vitest"* *.stack*test*'
    ),
    table_marks=Names("each for"),
    is_private=lambda symbol: "export" not in symbol.heading,
    scripts_share_names=True,
    entry_points=Names("default main init setup teardown handler"),
    constructors=Names("constructor"),
    declaration_files=Names("*.d.ts"),
    package_manifests="package.json",
    package_files=Names("index"),
    names_need_import=True,
    runs_at_import=True,
    resolver=f"{__name__}.resolver.JavaScriptResolver",
    vendors_packages=True,
    settings_files=Names(
        "package.json package-lock.json yarn.lock pnpm-*.yaml bun.lock bun.lockb bunfig.toml"
        " tsconfig*.json jsconfig*.json deno.json deno.jsonc .mocharc* .babelrc* .swcrc* mocha.opts"
        " jest.config.* vite.config.* vitest.config.* vitest.workspace.* babel.config.*"
        " karma.conf.* ava.config.* playwright.config.*"
    ),
    manifests=((Names("package.json"), f"{__name__}.manifests.read_package"),),
    generated_files=Names("*.min.js *.js.map"),
    member_marks=(".#",),
    name_marks="$",
    members_need_dot=True,
    loads_by_name="proxyquire( rewire( .importActual( .requireActual(",
    starts_process="spawn( .spawn( spawnSync( .spawnSync( execSync( .execSync( execFile( .execFile("
    " execFileSync( .execFileSync( execa( execaSync( execaNode( execaCommand( fork( exec( Worker(",
    process_modules=Names("child_process node:child_process execa cross-spawn tinyexec zx shelljs"),
    starts_itself=".execPath",
    unit_reader=f"{__name__}.units.JavaScriptUnits",
)
TYPESCRIPT = JAVASCRIPT._replace(
    name="typescript",
    extensions=".ts .mts .cts",
    family="javascript",
    grammar="tree_sitter_typescript.language_typescript",
    queries=_queries("typescript"),
    interfaces_describe_data=True,
)
TSX = TYPESCRIPT._replace(
    name="tsx",
    extensions=".tsx",
    grammar="tree_sitter_typescript.language_tsx",
    queries=_queries("typescript jsx"),
)
VUE = TYPESCRIPT._replace(name="vue", extensions=".vue", script=f"{__name__}.components.scripts")
SVELTE = VUE._replace(name="svelte", extensions=".svelte")
ASTRO = VUE._replace(
    name="astro", extensions=".astro", script=f"{__name__}.components.front_matter_and_scripts"
)
