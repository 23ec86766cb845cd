FINES = "RATE = 25\n\n\ndef fine(days):\n    return days * RATE\n"
LABEL = "\n\ndef shelf_label(name):\n    return name[:3]\n"
TASKS = {
    "raise the rate, and document it in README.md": ["README.md"],
    "Raise the rate. Also update the readme.": ["README.md"],
    "1. Raise the rate\n2. Make `shelf_label` use four letters": ["a.py"],
    "change shelf_label to use four letters": ["a.py"],
    "make `shelf_label` use four letters": [],
    "change `fine` to charge more": [],
    "update a.py and README.md": ["README.md"],
    "change the rate in a.py and README.md": ["README.md"],
    "add the rate that is described in README.md": [],
    "update a.py": [],
    "raise the rate, as described in README.md": [],
    "raise the rate, and update README.md if needed": [],
    "raise the rate, and update README.md\n\nactually, leave the docs": [],
    "raise the rate, and update missing.md": [],
    "remove `shelf_label` from the output": [],
}


def test_only_a_plain_order_counts(project):
    project.commit({"a.py": FINES + LABEL, "README.md": "Fines\n"})
    project.write({"a.py": FINES.replace("25", "30") + LABEL})
    for task, paths in TASKS.items():
        found = [f.path for f in project.judge(task).findings if f.rule == "missing-edit"]
        assert found == paths, task
