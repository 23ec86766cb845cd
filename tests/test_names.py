import ast
from collections import Counter
from pathlib import Path

import forge_analyzers
import forge_hooks


def test_no_two_public_classes_share_a_name():
    folders = (Path(package.__file__).parent for package in (forge_analyzers, forge_hooks))
    trees = (ast.parse(path.read_bytes()) for folder in folders for path in folder.rglob("*.py"))
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, times in names.items() if times > 1 and name[0] != "_"] == []
