from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import Language

RUBY = Language(
    name="ruby",
    extensions=".rb .rake .gemspec",
    grammar="tree_sitter_ruby.language",
    heredoc_start=rb"<<[~-]?",
    import_reader=f"{__name__}.imports.read",
    quotes_are_style=True,
    directives=Names("#frozen_string_literal*"),
    broad_errors=Names("StandardError Exception"),
    import_errors=Names("LoadError"),
    debuggers=Names("binding.pry binding.irb binding.break byebug debugger"),
    print_calls=Names("puts pp p"),
    log_calls=Names("logger.* *.logger.* @logger.* warn"),
    environment=Names("ENV"),
    suppressions=Names("rubocop:disable*"),
    unimplemented=Names("NotImplementedError"),
    type_tests=Names("is_a? respond_to?"),
    finds_tests="by name or folder",
    test_names=Names("test_*"),
    assertions=Names("assert* refute* expect* is_expected.* *.should *.must_* *.wont_*"),
    skip_marks=Names(
        "skip pending omit xit xspecify xexample xscenario xdescribe xcontext it(*,:skip)"
        " it(*,:pending) describe(*,:skip) context(*,:skip)"
    ),
    focus_marks=Names("fit fspecify fexample fdescribe fcontext *(*,focus:true) *(*,:focus)"),
    skip_options=Names("skip pending"),
    test_run_signs=Names('defined?*RSpec* defined?*Minitest* *env.test?* *ENV*=="test"*'),
    constructors=Names("initialize"),
    vendors_packages=True,
    settings_files=Names("Gemfile* .rspec *.gemspec"),
    manifests=((Names("gemfile *.gemspec"), f"{__name__}.manifests.read_gems"),),
    member_marks=("::",),
    starts_process="Open3. spawn( .spawn( .system(",
    unit_reader="forge_analyzers.code.languages.units.TitledTests",
)
