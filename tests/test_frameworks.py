import subprocess
import sys

import pytest

from forge_analyzers.code import frameworks
from forge_analyzers.code.languages import LANGUAGES, language_of
from forge_analyzers.code.syntax.source import Source

ROUTES = {
    "app/page.tsx": "/",
    "apps/web/src/app/(shop)/blog/[slug]/page.tsx": "/blog/[slug]",
    "app/@modal/login/page.jsx": "/login",
    "app/api/users/route.ts": "/api/users",
    "app/pages/new/page.tsx": "/pages/new",
    "pages/index.js": "/",
    "src/pages/api/posts/[id].ts": "/api/posts/[id]",
    "pages/users/[id].vue": "/users/[id]",
    "server/api/users/index.get.ts": "/api/users",
    "src/routes/(app)/blog/+page.svelte": "/blog",
    "src/routes/feed/+server.ts": "/feed",
    "app/routes/_index.tsx": "/",
    "app/routes/_auth.posts_.$id.edit.tsx": "/posts/[id]/edit",
    "app/routes/cart/route.tsx": "/cart",
    "src/pages/rss.xml.ts": "/rss.xml",
    "src/pages/about.astro": "/about",
    "app/(tabs)/settings.tsx": "/settings",
    "app/hello+api.ts": "/hello",
    "api/hello.ts": "/api/hello",
    "netlify/functions/ping.mts": "/.netlify/functions/ping",
    "functions/api/[user].js": "/api/[user]",
    "supabase/functions/invite/index.ts": "/functions/v1/invite",
    "app/blog/layout.tsx": None,
    "app/blog/Card.tsx": None,
    "app/routes/cart/total.ts": None,
    "pages/_app.tsx": None,
    "pages/about.test.tsx": None,
    "src/pages/Home.tsx": None,
    "src/api/client.ts": None,
    "api/src/db.ts": None,
    "functions/src/index.ts": None,
    "src/routes/users.js": None,
    "app/page.py": None,
}


@pytest.mark.parametrize(("path", "url"), ROUTES.items())
def test_the_url_of_a_file(path, url):
    assert frameworks.route_of(path) == url
    assert frameworks.loads_file(path) or url is None


@pytest.mark.parametrize(
    ("path", "taken", "left"),
    [
        ("app/blog/page.tsx", "generateMetadata", "formatDate"),
        ("src/app/api/route.ts", "POST", "post"),
        ("pages/a.tsx", "getServerSideProps", "loader"),
        ("src/middleware.ts", "config", "helper"),
        ("src/routes/a/+page.server.ts", "actions", "loader"),
        ("src/hooks.server.ts", "handleError", "load"),
        ("app/routes/a.tsx", "loader", "load"),
        ("functions/a.ts", "onRequestGet", "request"),
        ("shop/management/commands/sync.py", "Command", "Helper"),
        ("site/settings/prod.py", "SECURE_SSL_REDIRECT", "read_secret"),
        ("shop/urls.py", "urlpatterns", "patterns"),
        ("alembic/versions/1a_add.py", "downgrade", "helper"),
        ("app/controllers/carts_controller.rb", "CartsController", "Cart"),
    ],
)
def test_names_that_a_framework_takes(path, taken, left):
    assert frameworks.loads_name(path, taken)
    assert not frameworks.loads_name(path, left)
    assert not frameworks.loads_name("lib/other." + path.rpartition(".")[2], taken)


@pytest.mark.parametrize(
    "path",
    [
        *("gunicorn.conf.py", "vite.config.ts", "ui/Button.stories.tsx", "shop/tasks.py"),
        *("db/migrate/1_add.rb", "database/migrations/1_add.php", "public/logo.svg"),
        *("shop/templates/shop/cart.html", "src/main/resources/application.yml"),
    ],
)
def test_files_that_a_framework_finds(path):
    assert frameworks.loads_file(path)


@pytest.mark.parametrize(
    "path", ["src/cart.ts", "shop/pricing.py", "app/components/Card.tsx", "urls.js", "NOTES.md"]
)
def test_files_that_need_an_import(path):
    assert not frameworks.loads_file(path)


@pytest.mark.parametrize(
    ("path", "code", "kind"),
    [
        ("a.py", "@app.get('/a')\ndef a(): ...\n", "endpoint"),
        ("a.py", "@shop.route('/a')\ndef a(): ...\n", "endpoint"),
        ("a.py", "urlpatterns = [path('a/', a)]\n", "endpoint"),
        ("a.js", "userRouter.post('/a', a)\n", "endpoint"),
        ("a.go", 'package a\nfunc f() { mux.HandleFunc("/a", a) }\n', "endpoint"),
        ("A.java", 'class A { @GetMapping("/a") void a() {} }\n', "endpoint"),
        ("a.php", "<?php Route::get('/a', 'a');\n", "endpoint"),
        ("a.rs", '#[get("/a")]\nfn a() {}\n', "endpoint"),
        ("a.py", "@click.command()\ndef a(): ...\n", "command"),
        ("a.py", "sub.add_parser('a')\n", "command"),
        ("a.js", "program.command('a')\n", "command"),
        ("a.py", "@mock.patch('a.b')\ndef a(): requests.get('/a')\n", None),
        ("a.js", "api.get('/a'); cache.get('a')\n", None),
        ("a.go", 'package a\nfunc f() { http.Get("/a"); r.Header.Get("a") }\n', None),
    ],
)
def test_what_declares_an_endpoint_or_a_command(path, code, kind):
    source = Source(code, language_of(path))
    marks = [mark for symbol in source.symbols for mark in symbol.marks]
    calls = [call.callee for call in source.constructs.calls]
    endpoint = frameworks.ENDPOINT_MARKS.has_any(marks) or frameworks.ENDPOINT_CALLS.has_any(calls)
    command = frameworks.COMMAND_MARKS.has_any(marks) or frameworks.COMMAND_CALLS.has_any(calls)
    assert (endpoint, command) == (kind == "endpoint", kind == "command")


def test_each_framework_is_for_a_known_family():
    families = {"", *(language.family for language in LANGUAGES)}
    assert {each.family for each in frameworks.all_frameworks().values()} <= families


def test_importing_the_package_imports_no_framework():
    code = "import sys, forge_analyzers.code.frameworks; print(*sys.modules)"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "frameworks._framework" in said.stdout
    assert "frameworks.django" not in said.stdout
