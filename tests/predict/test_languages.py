import pytest

from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import sibling_tests
from forge_analyzers.predict.index.scan import split_into_units


def spec(specifier, name):
    suite = f"describe('s', () => {{\n  it('{name}', () => {name}())\n}})\n"
    return f"import {{ {name} }} from '{specifier}'\n{suite}"


@pytest.mark.parametrize(
    "specifier", ["../../core/src/index.js", "../../core", "@shop/core", "#core", "@lib/index"]
)
def test_a_barrel_is_followed_to_the_symbol(project, after, specifier):
    project.commit(
        {
            "tsconfig.base.json": '{"compilerOptions": {"paths": {"@lib/*": ["./core/src/*"]},}}',
            "core/package.json": '{"name": "@shop/core", "exports": {"import": "./dist/index.js"}}',
            "core/src/index.ts": "export * from './a.js'\nexport { b as bee } from './b'\n",
            "core/src/a.ts": "export const ant = () => 1\n",
            "core/src/b.ts": "function b() { return 2 }\nexport { b }\n",
            "app/package.json": '{"imports": {"#core": "../core/src/index.ts"}}',
            "app/tsconfig.json": '// ours\n{"extends": "../tsconfig.base"}',
            "app/test/one.test.ts": spec(specifier, "ant"),
            "app/test/two.test.ts": spec(specifier, "bee"),
        }
    )
    assert after("core/src/a.ts", "1", "3") == ["s > ant"]
    assert after("core/src/b.ts", "2", "3") == ["s > bee"]
    assert after("core/src/b.ts", "{ return 2 }", "{\n  return 2; // two\n}") == []


def test_commonjs_json_components_and_computed_titles(project, after):
    project.commit(
        {
            "lib/fee.js": "const rates = require('./rates.json')\nmodule.exports = () => rates.a\n",
            "lib/rates.json": '{"a": 1}',
            "lib/Bill.vue": "<script>\nimport fee from './fee'\n</script>\n",
            "test/table.js": """
                const charge = require('../lib/fee')
                describe('table', () => {
                  for (const n of [1, 2]) it(`row ${n}`, () => charge(n))
                })
                describe('other', () => {
                  it('stands alone', () => {})
                })
            """,
            "test/view.spec.js": "import Bill from '../lib/Bill.vue'\nit('shows', () => Bill)\n",
        }
    )
    assert set(after("lib/fee.js", "rates.a", "rates.b")) == {"table", "shows"}
    assert "table" in after("lib/rates.json", "1", "2")


def test_go_packages_and_methods(project, after):
    project.commit(
        {
            "go.mod": "module example.com/shop\n",
            "fee/fee.go": """
                package fee
                type Till struct{}
                func (t Till) Charge() int { return base() }
                func (t Till) Refund() int { return 7 }
                func (t Till) String() string { return "till" }
                func base() int { return 1 }
            """,
            "fee/all_test.go": """
                package fee
                func TestRefund(t *testing.T) { Till{}.Refund() }
            """,
            "bill/bill_test.go": """
                package bill
                import f "example.com/shop/fee"
                func TestBill(t *testing.T) { f.Till{}.Charge() }
                func TestOwn(t *testing.T) { base() }
            """,
        }
    )
    assert after("fee/fee.go", "return 1", "return 2") == ["TestBill"]
    assert after("fee/fee.go", "return 7", "return 8") == ["TestRefund"]
    assert set(after("fee/fee.go", '"till"', '"x"')) == {"TestBill", "TestRefund"}


def test_rust_modules_inline_tests_and_crates(project, after):
    project.commit(
        {
            "Cargo.toml": '[package]\nname = "my-shop"\n',
            "src/lib.rs": "mod money;\npub use money::fee::charge;\n",
            "src/money/mod.rs": "pub mod fee;\n",
            "src/money/fee.rs": """
                pub fn charge() -> u8 { 1 }
                #[cfg(test)]
                mod tests {
                    use super::*;
                    #[test]
                    fn charges() { charge(); }
                }
            """,
            "tests/outside.rs": """
                use my_shop::charge;
                #[test]
                fn from_outside() { charge(); }
                #[test]
                fn unrelated() {}
            """,
        }
    )
    found = after("src/money/fee.rs", "{ 1 }", "{ 2 }")
    assert set(found) == {"money::fee::tests::charges", "from_outside"}


def test_java_and_kotlin_packages(project, after):
    project.commit(
        {
            "main/Fee.java": "package a.b;\npublic class Fee {\n static int due() { return 1; }\n}",
            "main/other/Fee.java": "package z;\npublic class Fee {}\n",
            "test/Near.java": "package a.b;\nclass Near {\n @Test\n void near() { new Fee(); }\n}",
            "test/Far.kt": "package c\nimport a.b.Fee.due\nclass Far {\n"
            " @Test\n fun far() {\n due()\n }\n}\n",
            "test/Not.java": "package z;\nclass Not {\n @Test\n void not() { new Fee(); }\n}",
        }
    )
    assert set(after("main/Fee.java", "1", "2")) == {"Near::near", "Far::far"}


def test_a_jvm_import_says_which_namesake_is_meant(project, after):
    def using(name, imported):
        body = "@Test void runs() { new Fee(); }"
        return f"package t;\nimport {imported};\nclass {name} {{\n {body}\n}}"

    project.commit(
        {
            "main/a/Fee.java": "package a;\npublic class Fee {\n Fee() { int n = 1; }\n}",
            "main/z/Fee.java": "package z;\npublic class Fee {}\n",
            "test/Named.java": using("Named", "a.Fee"),
            "test/Starred.java": using("Starred", "a.*"),
            "test/Other.java": using("Other", "z.Fee"),
        }
    )
    assert set(after("main/a/Fee.java", "1", "2")) == {"Named::runs", "Starred::runs"}


def test_other_languages_go_by_names_and_siblings(project, after):
    project.commit(
        {
            "lib/fee.rb": "class Fee\n  def due\n    1\n  end\nend\n",
            "spec/bill_spec.rb": "describe 'bill' do\n it 'adds' do\n  Fee.new.due\n  end\nend\n",
            "lib/tax.ex": "1\n",
            "test/other_test.exs": "2\n",
            "test/tax_test.exs": "3\n",
        }
    )
    assert after("lib/fee.rb", "1", "2") == ["bill > adds"]
    first, *rest = after("lib/tax.ex", "1", "2")
    assert first == "test/tax_test.exs" and "test/other_test.exs" in rest


@pytest.mark.parametrize(
    ("path", "sibling"),
    [
        ("src/foo.js", "src/foo.test.js"),
        ("src/foo.ts", "src/foo.spec.tsx"),
        ("src/foo.js", "src/__tests__/foo.js"),
        ("lib/foo.js", "test/foo.js"),
        ("src/foo/index.ts", "src/foo/index.test.ts"),
        ("pkg/_foo.py", "tests/test_foo.py"),
        ("pkg/foo.py", "pkg/foo_test.py"),
        ("foo.go", "foo_test.go"),
        ("src/main/Foo.java", "src/test/FooTest.kt"),
        ("lib/foo.rb", "spec/foo_spec.rb"),
        ("src/foo.rs", "tests/foo.rs"),
    ],
)
def test_siblings(path, sibling):
    others = ["tests/test_food.py", "docs/foo.md", "other/foo.js", "tests/foo.py", "food_test.go"]
    assert sibling_tests(path, [path, *others, sibling]) == [sibling]


def test_a_minified_file_is_one_unit(project, after):
    packed = "".join(f"export function f{n}() {{ return {n} }};" for n in range(200))
    project.commit({"packed.js": packed, "one.test.js": spec("./packed.js", "f7")})
    assert len(split_into_units(language_of("packed.js"), packed).units) == 1
    assert after("packed.js", "return 199", "return 0") == ["s > f7"]
