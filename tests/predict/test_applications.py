import pytest

from forge_analyzers.predict.graph import search


def client_test(name, request):
    return f"    def test_{name}(self):\n        assert self.client.get({request})\n"


SHOP = {
    "manage.py": "import django\n",
    "config/__init__.py": "",
    "config/settings.py": "ROOT_URLCONF = 'config.urls'\nMIDDLEWARE = ['shop.layers.stamp']\n",
    "config/urls.py": """
        from django.urls import include, path
        urlpatterns = [path('shop/', include('shop.urls'))]
    """,
    "shop/__init__.py": "",
    "shop/urls.py": """
        from django.urls import path
        from . import views
        urlpatterns = [
            path('', views.front),
            path('basket/', views.first),
            path('lines/<int:pk>/', views.Second.as_view()),
            path('terms/', views.third, name='small-print'),
        ]
    """,
    "shop/views.py": """
        from .prices import total
        def front(request):
            return 'front'
        def first(request):
            return total()
        class Second:
            def get(self, request, pk):
                return 'line'
        def third(request):
            return render(request, 'shop/legal.html')
    """,
    "shop/prices.py": "def total():\n    return 5\n",
    "shop/layers.py": "def stamp(get):\n    return get\n",
    "shop/templates/shop/legal.html": "{% extends 'frame.html' %}",
    "shop/templates/frame.html": "<p>{{ owner|shout }}</p>",
    "shop/templatetags/extras.py": "@register.filter\ndef shout(text):\n    return text.upper()\n",
    "shop/migrations/0001_initial.py": "class Migration:\n    operations = ['name']\n",
    "shop/management/commands/restock.py": "class Command:\n    def handle(self): 1\n",
    "shop/tests/test_pages.py": "class TestPages:\n"
    + client_test("a", "'/shop/'")
    + client_test("b", "'/shop/basket/?page=2'")
    + client_test("c", "f'/shop/lines/{self.pk}/'")
    + client_test("d", "reverse('shop:small-print')"),
    "shop/tests/test_jobs.py": "def test_job():\n    assert call_command('restock')\n",
}
PAGES = {f"TestPages::test_{name}" for name in "abcd"}


@pytest.mark.parametrize(
    ("path", "old", "first"),
    [
        ("shop/prices.py", "5", "b"),
        ("shop/views.py", "'line'", "c"),
        ("shop/urls.py", "views.third", "d"),
        ("shop/templates/shop/legal.html", "extends", "d"),
    ],
)
def test_the_test_that_requests_a_view_comes_first(project, after, path, old, first):
    project.commit(SHOP)
    found = after(path, old, "None")
    assert found[0] == f"TestPages::test_{first}"
    assert set(found) >= PAGES


def test_a_view_selects_no_test_that_sends_no_request(project, impact):
    project.commit(SHOP)
    project.write({"shop/prices.py": "def total():\n    return 6\n"})
    tests = impact().tests
    assert {test.name for test in tests} == PAGES
    assert tests[0].why.startswith("may request basket/, served by first, which calls")


@pytest.mark.parametrize(
    ("path", "old"),
    [
        ("shop/layers.py", "return get"),
        ("shop/templates/frame.html", "owner"),
        ("shop/templatetags/extras.py", "text.upper()"),
        ("config/settings.py", "'config.urls'"),
        ("shop/migrations/0001_initial.py", "'name'"),
    ],
)
def test_what_the_application_starts_with_selects_all_its_tests(project, after, path, old):
    project.commit(SHOP)
    found = after(path, old, "None")
    assert set(found[:4]) == PAGES and found[4:] == ["test_job"]


def test_a_command_is_run_by_its_name(project, after):
    project.commit(SHOP)
    assert after("shop/management/commands/restock.py", "1", "2") == ["test_job"]


def test_settings_mean_nothing_without_their_framework(project, after):
    project.commit(
        {
            "settings.py": "LIMIT = 1\n",
            "test_limit.py": "from settings import LIMIT\ndef test_limit():\n    assert LIMIT\n",
            "test_other.py": "def test_other():\n    assert open('/etc/hosts')\n",
        }
    )
    assert after("settings.py", "1", "2") == ["test_limit"]


def test_a_decorated_route_under_a_prefix(project, after):
    routes = """
        from fastapi import APIRouter
        router = APIRouter(prefix="/items")
        @router.get("/new")
        def one():
            return 1
        @router.get("/{id}/tags")
        def two(id):
            return 2
    """
    asks = {"a": "/users/7", "b": "/items/7/tags", "c": "/items/new"}
    tests = "".join(f"def test_{n}(client):\n    client.get('{url}')\n" for n, url in asks.items())
    project.commit({"app/api.py": routes, "tests/test_web.py": tests})
    assert after("app/api.py", "return 1", "return 0")[0] == "test_c"
    assert after("app/api.py", "return 2", "return 0")[0] == "test_b"


def test_inline_handlers_and_file_routes(project, after):
    def visit(name, url):
        return f"it('{name}', () => request(base).get('{url}'))\n"

    project.commit(
        {
            "package.json": '{"dependencies": {"express": "5", "next": "15"}}',
            "src/web.ts": "app.get('/ant', () => {\n  end(1)\n})\napp.get('/bee', () => end(2))\n",
            "app/cow/[id]/route.ts": "export function GET() { return 3 }\n",
            "e2e/all.test.ts": visit("a", "/ant") + visit("b", "/bee") + visit("c", "/cow/7"),
        }
    )
    assert after("src/web.ts", "1", "0")[0] == "a"
    assert after("src/web.ts", "2", "0")[0] == "b"
    assert after("app/cow/[id]/route.ts", "3", "0")[0] == "c"


@pytest.mark.parametrize("work", [search.SELECTION_WORK, 0])
def test_an_edit_stays_in_its_package_and_those_that_depend_on_it(
    project, after, monkeypatch, work
):
    monkeypatch.setattr(search, "SELECTION_WORK", work)
    files = {"e2e/package.json": "{}", "e2e/cli.test.ts": "it('e2e', () => spawn('one'))\n"}
    for name, needs in {"one": "", "needs": '"one": "workspace:*"', "apart": ""}.items():
        files[f"{name}/package.json"] = f'{{"name": "{name}", "dependencies": {{{needs}}}}}'
        files[f"{name}/sum.ts"] = "export const sum = () => 1\n"
        files[f"{name}/sum.test.ts"] = f"it('{name}', () => import(where))\n"
    project.commit(files)
    assert set(after("one/sum.ts", "1", "2")) == {"one", "needs", "e2e"}
    assert set(after("needs/sum.ts", "1", "2")) == {"needs", "e2e"}
