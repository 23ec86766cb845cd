"""MSBuild's project files."""

from xml.etree.ElementTree import fromstring

from forge_analyzers.code.languages.manifests import Manifest


def read_project(text: str) -> Manifest:
    elements = fromstring(text.lstrip()).iter()
    packages = (e for e in elements if e.tag.endswith(("PackageReference", "PackageVersion")))
    return Manifest([name for element in packages if (name := element.get("Include"))])
