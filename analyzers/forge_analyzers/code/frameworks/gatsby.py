"""Gatsby."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework

FRAMEWORK = Framework(
    "javascript",
    (
        Convention(
            "route",
            under="src/pages src/templates",
            names=Names("default Head query pageQuery getServerData"),
        ),
        Convention(
            "start", Names("gatsby-node gatsby-browser gatsby-ssr gatsby-config"), names=ANY
        ),
    ),
)
