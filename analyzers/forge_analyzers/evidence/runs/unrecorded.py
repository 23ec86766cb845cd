"""A run that `forge run` could not record, as in a sandbox, and that a hook can record instead."""

NOT_RECORDED = "this run was not recorded: "
IT_RAN = "its command was: "


def unrecorded_command(line: str, output: str) -> str | None:
    """The command that forge ran for `line`, where its output says that it was not recorded."""
    _, found, rest = output[-5000:].rpartition(f"forge: {NOT_RECORDED}")
    if not found or "forge" not in line:
        return None
    before, _, own = line.partition(" -- ")
    if own:  # with its pipes, which decide whose the exit code is
        leading, joint, _ = before.rpartition("&& ")
        return leading + joint + own
    return rest.partition(f"forge: {IT_RAN}")[2].partition("\n")[0] or None
