import pytest


@pytest.fixture
def findings(project):
    """One rule's findings on the change from `before` to `after`."""

    def find(rule, task, before, after):
        project.commit(before)
        project.write(after)
        return [finding for finding in project.judge(task).findings if finding.rule == rule]

    return find
