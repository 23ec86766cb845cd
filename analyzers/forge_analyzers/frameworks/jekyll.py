"""Jekyll, Hugo and the other generators that make a site from folders of pages."""

from forge_analyzers.frameworks._framework import ANY, Convention, Framework
from forge_analyzers.names import Names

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
