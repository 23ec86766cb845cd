"""Next.js, with its app router and its pages router."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework
from forge_analyzers.code.frameworks._routes import METHODS, url_of_file, url_of_folder

_SEGMENT = Names(
    "default metadata generateMetadata viewport generateViewport generateStaticParams dynamic"
    " dynamicParams revalidate fetchCache runtime preferredRegion maxDuration experimental_ppr"
)
_AROUND_PAGES = Names(
    "layout template loading error global-error not-found global-not-found default forbidden"
    " unauthorized"
)
_METADATA = Names(
    "sitemap robots manifest favicon icon* apple-icon* opengraph-image* twitter-image*"
)
_PAGE = Names("default getStaticProps getStaticPaths getServerSideProps config reportWebVitals")

FRAMEWORK = Framework(
    "javascript",
    (
        Convention("route", Names("page"), "app", _SEGMENT, route=url_of_folder),
        Convention("route", Names("page"), "app", endings=Names("md mdx"), route=url_of_folder),
        Convention(
            "route",
            Names("route"),
            "app",
            _SEGMENT + METHODS.upper(),
            not_under=Names("routes"),
            route=url_of_folder,
        ),
        Convention("middleware", _AROUND_PAGES, "app", _SEGMENT),
        Convention(
            "asset",
            _METADATA,
            "app",
            _SEGMENT + "generateSitemaps generateImageMetadata alt size contentType",
            ANY,
        ),
        Convention(
            "route", under="pages", names=_PAGE, not_under=Names("components"), route=url_of_file
        ),
        Convention(
            "middleware", Names("middleware proxy"), names=Names("default middleware proxy config")
        ),
        Convention(
            "start",
            Names("instrumentation instrumentation-client"),
            names=Names("register onRequestError onRouterTransitionStart"),
        ),
        Convention("template", Names("mdx-components"), names=Names("useMDXComponents")),
    ),
)
