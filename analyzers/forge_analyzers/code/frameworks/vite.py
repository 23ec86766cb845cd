"""Vite, and the many tools that read a `NAME.config.js` or an `rc` file as it does."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework

FRAMEWORK = Framework(
    "javascript",
    (
        Convention(
            "settings", Names("*.config *.conf *.workspace .*rc gulpfile Gruntfile"), names=ANY
        ),
        Convention("settings", under=".vitepress .vuepress", names=Names("default")),
        Convention("template", Names("index"), endings=Names("html")),
        Convention("asset", under="public", endings=ANY),
    ),
)
