"""`forge mcp`, through the SDK's own client over standard input and output."""

import asyncio
import json
import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from forge_hooks.cli.mcp_server import MAX_CHARACTERS

TASK = "Fix `fee` so that it charges three percent"


def converse(project, talk):
    """Starts the server as the plugin does. That takes seconds, so a test asks many things."""
    settings = json.loads((Path(__file__).parent.parent / "plugin/.mcp.json").read_text())
    start = settings["mcpServers"]["forge"] | {"cwd": project.root, "env": dict(os.environ)}

    async def run():
        async with Client(StdioServerParameters(**start)) as client:

            async def ask(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                [block] = result.content
                if result.is_error:
                    return block.text
                assert json.loads(block.text) == result.structured_content
                assert len(block.text) <= MAX_CHARACTERS
                return result.structured_content

            await talk(client, ask)

    asyncio.run(run())


def test_each_tool_answers_as_its_command_does_and_follows_the_files(fees):
    async def talk(client, ask):
        tools = (await client.list_tools()).tools
        assert {t.name for t in tools} == set("lean tests advise substrate loop gate stats".split())
        assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
        assert (await ask("stats"))["files"] == 0

        fees.edit("0")
        status = fees.git("status", "--porcelain")
        # First, as it builds the index: `advise` says more with one, and never builds it.
        assert "test_fees.py::test_fee" in (await ask("tests"))["command"]
        answers = await asyncio.gather(
            ask("lean", task=TASK),
            ask("substrate", task=TASK),
            ask("advise", path="fees.py", line=2),
            ask("stats", base="HEAD"),
        )
        commands = [("lean", TASK), ("substrate", TASK), ("advise", "fees.py:2")]
        assert answers == [fees.data(*words) for words in (*commands, ("stats", "--base", "HEAD"))]
        assert (await ask("lean", task="go ahead"))["verdict"] == "unknown"
        assert (await ask("lean", task="go ahead", context=TASK))["verdict"] == "lean"
        for target in ("tip", f"{fees.root / 'fees.py'}:6"):
            assert (await ask("tests", targets=[target]))["tests"][0]["name"] == "test_tip"
        assert fees.git("status", "--porcelain") == status

        fees.get_stuck()
        assert (await ask("loop"))["state"] == "stuck"
        gate = await ask("gate", summary="All tests pass.")
        assert (gate["verdict"], gate["claims"][0]["kind"]) == ("fail", "tests-pass")

    converse(fees, talk)


def test_mistakes_are_explained_and_long_results_cut(fees, tmp_path):
    async def talk(client, ask):
        assert "unknown revision 'mian'; check its spelling" in await ask("stats", base="mian")
        assert "not a file or a definition" in await ask("tests", targets=["nothing"])
        assert "not in a git working tree" in await ask("loop", folder=str(tmp_path))
        assert "count from 1" in await ask("advise", path="fees.py", line=0)
        assert "there is no task" in await ask("substrate")

        fees.write({f"jobs/job_{n}.py": f"def run_{n}():\n    breakpoint()\n" for n in range(60)})
        fees.write({"zebra.py": "x = 1\n" * 9})
        fees.mend()
        stats = await ask("stats")
        assert (stats["files"], len(stats["paths"]) + stats["paths_omitted"]) == (62, 62)
        assert stats["paths"][0]["path"] == "zebra.py"
        lean = await ask("lean", task=TASK)
        assert lean["findings"] and lean["changes_omitted"]
        assert {hunk["scope"] for hunk in lean["changes"]} == {"beyond"}
        if sys.platform == "linux":
            fees.write({os.fsdecode(b"caf\xe9.py"): "x = 1\n" * 99})
            assert (await ask("stats"))["paths"][0]["path"] == "caf\\udce9.py"

    converse(fees, talk)


def test_without_the_extra_it_names_the_remedy(project):
    start = "import sys, forge_hooks.cli as c; sys.modules['mcp'] = None; sys.exit(c.main())"
    done = project.run(sys.executable, "-c", start, "mcp")
    assert (done.returncode, done.stdout) == (2, "")
    assert "`mcp` extra" in done.stderr and done.stderr.count("\n") == 1
