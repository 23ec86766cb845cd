import json
from typing import get_args

import pytest

from forge_analyzers.code.frameworks import Frameworks, Spelling, all_frameworks, is_inside
from forge_analyzers.code.languages import family_of, language_of
from forge_analyzers.code.syntax.source import Source


def frameworks_of(files):
    def importers(module):
        sources = {path: Source(text, language_of(path)) for path, text in files.items()}
        return [
            path
            for path, source in sources.items()
            if any(is_inside(entry.module, module) for entry in source.imports)
        ]

    return Frameworks(lambda: files, lambda paths: {p: files[p] for p in paths}, importers)


def manifest(*packages):
    return json.dumps({"dependencies": dict.fromkeys(packages, "1")})


def using(*packages):
    return frameworks_of({"package.json": manifest(*packages)})


@pytest.mark.parametrize(
    ("package", "path", "url"),
    [
        ("next", "app/page.tsx", "/"),
        ("next", "apps/web/src/app/(shop)/blog/[slug]/page.tsx", "/blog/[slug]"),
        ("next", "app/@modal/login/page.jsx", "/login"),
        ("next", "app/api/users/route.ts", "/api/users"),
        ("next", "app/pages/new/page.tsx", "/pages/new"),
        ("next", "pages/index.js", "/"),
        ("next", "src/pages/api/posts/[id].ts", "/api/posts/[id]"),
        ("nuxt", "pages/users/[id].vue", "/users/[id]"),
        ("nuxt", "server/api/users/index.get.ts", "/api/users"),
        ("@sveltejs/kit", "src/routes/(app)/blog/+page.svelte", "/blog"),
        ("@sveltejs/kit", "src/routes/feed/+server.ts", "/feed"),
        ("@remix-run/node", "app/routes/_index.tsx", "/"),
        ("@remix-run/node", "app/routes/_auth.posts_.$id.edit.tsx", "/posts/[id]/edit"),
        ("@react-router/dev", "app/routes/cart/route.tsx", "/cart"),
        ("astro", "src/pages/rss.xml.ts", "/rss.xml"),
        ("astro", "src/pages/about.astro", "/about"),
        ("expo-router", "app/(tabs)/settings.tsx", "/settings"),
        ("expo-router", "app/hello+api.ts", "/hello"),
        ("vercel", "api/hello.ts", "/api/hello"),
        ("@netlify/functions", "netlify/functions/ping.mts", "/.netlify/functions/ping"),
        ("wrangler", "functions/api/[user].js", "/api/[user]"),
        ("next", "app/blog/layout.tsx", None),
        ("next", "app/blog/Card.tsx", None),
        ("next", "pages/_app.tsx", None),
        ("next", "pages/about.test.tsx", None),
        ("next", "app/page.py", None),
        ("@remix-run/node", "app/routes/cart/total.ts", None),
        ("vercel", "src/api/client.ts", None),
        ("vercel", "api/src/db.ts", None),
        ("express", "src/routes/users.js", None),
    ],
)
def test_the_url_of_a_file(package, path, url):
    assert using(package).route_of(path) == url
    assert using(package).loads_file(path) or url is None
    assert using("react").route_of(path) is None


@pytest.mark.parametrize(
    ("files", "url"),
    [
        ({"web/package.json": manifest("next")}, "/a"),
        ({"package.json": manifest("next"), "web/package.json": manifest()}, "/a"),
        ({"web/next.config.mjs": ""}, "/a"),
        ({"web/lib/nav.ts": "import Link from 'next/link'\n"}, "/a"),
        ({"web/lib/nav.ts": "import tick from 'next-tick'\n"}, None),
        ({"site/package.json": manifest("next"), "web/package.json": manifest()}, None),
        ({"site/package.json": manifest(), "site/a.ts": "import 'next'\n"}, None),
        ({"web/package.json": "{ broken"}, None),
        ({}, None),
    ],
)
def test_its_own_package_or_the_workspace_names_the_framework(files, url):
    assert frameworks_of(files).route_of("web/pages/a.ts") == url


@pytest.mark.parametrize(
    "files",
    [
        {"requirements/base.txt": "Django>=5\n"},
        {"pyproject.toml": '[project]\nname = "Django"\n'},
        {"manage.py": ""},
        {"shop/views.py": "from django.http import Http404\n"},
    ],
)
def test_ways_to_name_django(files):
    assert frameworks_of(files).templates_among(["shop/templates/a.html", "a.html"]) == [
        "shop/templates/a.html"
    ]
    assert frameworks_of(files).loads_name("shop/urls.py", "urlpatterns")
    assert not frameworks_of({}).loads_name("shop/urls.py", "urlpatterns")


frameworks = frameworks_of(
    {
        "package.json": manifest(
            *"next @sveltejs/kit @remix-run/node wrangler storybook express commander".split()
        ),
        "requirements.txt": "django\nalembic\ncelery\nflask\nfastapi\nclick\n",
        "Gemfile": "gem 'rails'\n",
        "Cargo.toml": "[dependencies]\nrocket = '1'\n",
        "build.gradle": "implementation 'org.springframework:spring-web:6'\n",
        "composer.json": '{"require": {"laravel/framework": "11"}}',
        "main.go": 'package main\nimport "net/http"\n',
        "cli.py": "import argparse\n",
    }
)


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
    for each in ("endpoint", "command"):
        by_mark = frameworks.spells(path, f"{each}_marks", marks)
        assert (by_mark or frameworks.spells(path, f"{each}_calls", calls)) == (kind == each)
        assert not frameworks_of({}).spells(path, f"{each}_calls", calls)


def test_the_table_has_only_known_families_and_keys():
    families = {
        "any",
        *(family_of(f"a.{ending}") for ending in "py js go rs java rb php cs".split()),
    }
    for framework in all_frameworks():
        assert framework.family in families
        assert set(framework.spellings) <= set(get_args(Spelling))


def test_lean_lists_a_page_only_in_the_package_that_has_the_router(project):
    page = "export default function About() {\n  return 1\n}\n"
    project.commit({"web/package.json": manifest("next"), "popup/package.json": manifest("vite")})
    project.write({"web/pages/about.ts": page, "popup/pages/about.ts": page})
    additions = project.data("lean", "Fix the count")["additions"]
    assert [each["path"] for each in additions if each["kind"] == "endpoint"] == [
        "web/pages/about.ts"
    ]


def test_lean_sees_a_framework_that_the_change_itself_brings(project):
    project.commit({"package.json": manifest()})
    project.write({"package.json": manifest("next"), "pages/about.ts": "export default 1\n"})
    additions = project.data("lean", "Fix the count")["additions"]
    assert [each["name"] for each in additions if each["kind"] == "endpoint"] == ["/about"]
