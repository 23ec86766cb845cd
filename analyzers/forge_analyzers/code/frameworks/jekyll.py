"""Jekyll, Hugo and the other generators that make a site from folders of pages."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework

FRAMEWORK = Framework(
    "",
    (
        Convention("route", under="content _posts _drafts _pages", endings=ANY),
        Convention(
            "template",
            under="_layouts _includes layouts archetypes",
            endings=Names("html md njk liquid xml"),
        ),
        Convention("asset", under="_data _sass", endings=ANY),
    ),
)
