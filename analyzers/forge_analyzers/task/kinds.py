"""The kinds of thing that a task may name or rule out, and the nouns by which each is known.

A noun can show that something was asked for, or forbidden. Its absence shows nothing, since a
request can be worded in any way. So a mistake is never mended by adding a phrase here.
"""

from collections.abc import Mapping

# The first ones have the names of the kinds of addition.
NOUNS: Mapping[str, str] = {
    "option": r"options?|param\w*|arg(?:ument)?s?|flags?|settings?|config\w*",
    "setting": r"env|environment|settings?|config\w*|flags?",
    "endpoint": r"endpoints?|routes?",
    "command": r"(?:sub)?commands?|shortcuts?",
    "export": r"exports?|public api",
    "layer": r"class(?:es)?|abstractions?|layers?|interfaces?|wrappers?|factory|registry",
    "retry": r"retr(?:y|ies|ying)",
    "cache": r"cach\w+|memoi[sz]\w+",
    "fallback": r"fall(?:s|ing)?.?backs?|try.(?:catch|except)|error handling",
    "log": r"logs?|logging|prints?|console",
    "alias": r"alias\w*|shims?|(?:back\w*.)?compat\w*|deprecat\w+",
    "stub": r"stubs?|todos?|placeholders?",
    "commented-code": r"comment(?:ed|ing)?.out|dead code",
    "suppression": r"suppress\w*|noqa|ts-ignore|type.? ?ignores?|eslint-disable",
    "narration": r"comments?",
    "doc-section": r"docs?|document\w*|readme|markdown",
    "dependency": r"dependenc\w+|deps?|librar\w+|packages?",
    "rename": r"renam\w+",
    # Kinds of file.
    "test": r"tests?|specs?|coverage",
    "docs": r"docs?|document\w*|readme|guide|manual",
    "changelog": r"change ?log|release notes",
    "script": r"scripts?|repro|demos?|examples?",
    "backup": r"back.?ups?",
    "note": r"summary|notes?|report|plan",
    # Kinds of edit.
    "removal": r"remov\w+|delet\w+|drop(?:s|ped|ping)?",
    "formatting": r"(?:re-?)?format\w*|(?:re-?)?indent\w*|whitespace|lint\w*",
    "copy": r"cop(?:y|ies)|duplicate|vendor",
    "debugging": r"debug\w*|breakpoints?",
}
