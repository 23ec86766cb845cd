"""Gatsby."""

from forge_analyzers.frameworks._framework import ANY, Convention, Framework
from forge_analyzers.names import Names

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
