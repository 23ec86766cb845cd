"""Maven's `pom.xml`, Gradle's builds and Gradle's version catalogs."""

import re
from xml.etree.ElementTree import fromstring

from forge_analyzers.code.languages.manifests import Manifest, read_toml, table_at

# There is no Groovy grammar here, and a declaration is the same single line in Kotlin.
_CONFIGURATION = (
    r"(?m)^[ \t]*+(?:\w*(?:[iI]mplementation|[aA]pi|Only|[cC]ompile|Processor)|kapt|ksp|classpath)"
    r"[ (]++(?:(?:enforcedP|p)latform\()?(.*)"
)
_COORDINATES = r"""["']([\w.-]++:[\w.-]++)"""
_NAMED = r"""\b(group|name) *+[:=] *+["']([\w.-]++)"""


def read_pom(text: str) -> Manifest:
    project = fromstring(text.lstrip())
    dependencies = (element for element in project.iter() if element.tag.endswith("dependency"))
    names = [
        name.strip()
        for element in dependencies
        if (name := element.findtext("{*}artifactId"))
        if "${project." not in "".join(element.itertext())
    ]
    return Manifest(names, project.findtext("{*}artifactId", "").strip())


def read_gradle(text: str) -> Manifest:
    names = []
    for declaration in re.findall(_CONFIGURATION, text):
        named = dict(re.findall(_NAMED, declaration))
        if coordinates := re.match(_COORDINATES, declaration):
            names.append(coordinates[1])
        elif len(named) == 2:
            names.append(f"{named['group']}:{named['name']}")
    return Manifest(names)


def read_catalog(text: str) -> Manifest:
    names = []
    for entry in table_at(read_toml(text), "libraries").values():
        if isinstance(entry, dict):
            entry = entry.get("module") or f"{entry.get('group')}:{entry.get('name')}"
        names.append(":".join(str(entry).split(":")[:2]))
    return Manifest(names)
