"""`delvegraph mcp` in a process of its own, with the SDK's client."""

import os
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support.light_cli import COMMAND
from tests.support.model_server import Fault
from tests.support.talk import BECAUSE, SHORTER, WHY, talking
from tests.support.web import Reply
from tests.support.world import LOOKUP, honest, world_of
from tests.trust.kit import FOUNDED, library

PATIENCE = 180


@asynccontextmanager
async def served(world, *flags):
    """Fails if the server writes a line that is no message."""
    stray = []

    async def notice(message):
        if isinstance(message, Exception):
            stray.append(message)

    Path("served").mkdir(exist_ok=True)
    arguments = [*COMMAND[1:], "mcp", *world.flags(), *flags]
    server = StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ), cwd="served")
    with anyio.fail_after(PATIENCE), Path("log").open("w") as log:
        async with Client(stdio_client(server, log), message_handler=notice) as client:
            yield client
    assert not stray and "Traceback" not in Path("log").read_text()


def test_a_client_researches_with_progress_follows_up_and_verifies(world):
    told, world.model.reply = [], talking

    async def progress(count, _, message):
        told.append((count, message))

    async def session():
        async with served(world, "--out", "reports") as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert set(tools) == {"research", "verify", "refresh", "search"}
            arguments = {"question", "depth", "style", "follows", "memory"}
            assert set(tools["research"].input_schema["properties"]) == arguments

            reply = await client.call_tool("research", {"question": LOOKUP}, progress_callback=progress)
            result = reply.structured_content
            assert result["answer"] == "Ines Marlow founded Harlow Mill." and result["answer"] in reply.content[0].text
            assert "40 looms" in result["claims"][0]["evidence"][0]["quote"] and "rejected" not in result
            assert [count for count, _ in told] == list(range(1, len(told) + 1))
            assert any("Has passages" in message for _, message in told)

            searched, asked = len(world.web.queries), {"question": "When was Harlow Mill founded?"}
            later = await client.call_tool("research", {**asked, "follows": result["run_id"]})
            assert "1871" in later.structured_content["answer"] and len(world.web.queries) == searched
            assert (await client.call_tool("research", {**asked, "follows": result["run_id"][:2]})).is_error

            for message in (WHY, SHORTER):
                turn = {
                    "question": message,
                    "follows": (result if message == WHY else later.structured_content)["run_id"],
                }
                later = await client.call_tool("research", turn)
                assert later.structured_content["answer"] == BECAUSE and len(world.web.queries) == searched

            own = await client.call_tool("verify", {"path": f"reports/{result['run_id']}/report.md"})
            assert {each["verdict"] for each in own.structured_content["sentences"]} == {"supported"}
            lie = f"Ines Marlow never founded Harlow Mill ([source]({world.web.url_of('Harlow Mill')}))."
            other = await client.call_tool("verify", {"text": lie})
            assert "contradicted" in other.content[0].text and "40 looms" in other.content[0].text

            for path in (Path("private.md"), Path("served/.env")):
                path.write_text("The safe's code is 4711 and nobody may know it.")
                refused = await client.call_tool("verify", {"path": str(path.absolute())})
                assert refused.is_error and "must be a .md file" in refused.content[0].text
            empty = await client.call_tool("research", {"question": " "})
            assert empty.is_error and "question is empty" in empty.content[0].text

    anyio.run(session)


def test_a_client_searches_and_refreshes_runs_but_not_those_on_documents_that_the_server_was_not_given(world):
    public, private = world.run(LOOKUP), world.run(LOOKUP, docs=[library(mill_md=FOUNDED)], search=[])
    world.web.routes[world.web.path_of("Harlow Mill")] = Reply("", 404)

    async def session():
        async with served(world) as client:
            found = (await client.call_tool("search", {"words": "Marlow"})).structured_content["runs"]
            assert [each["run_id"] for each in found] == [public.run_id]
            again = await client.call_tool("refresh", {"run_id": public.run_id})
            assert "gone" in {each["kind"] for each in again.structured_content["changes"]}
            for tool, given in {"refresh": "run_id", "research": "follows"}.items():
                refused = await client.call_tool(tool, {given: private.run_id, "question": "Shorter."})
                assert refused.is_error and "was not given" in refused.content[0].text

    anyio.run(session)


def test_a_cancelled_request_hangs_up_on_the_model_and_leaves_a_resumable_run_and_a_working_server(cli):
    async def session(world):
        async with served(world) as client:
            async with anyio.create_task_group() as group:
                group.start_soon(client.call_tool, "research", {"question": LOOKUP})
                while not world.model.requests:
                    await anyio.sleep(0.05)
                group.cancel_scope.cancel()
            while [run["status"] for run in cli("runs", "--json").json] != ["stopped"]:
                await anyio.sleep(0.3)
            assert world.model.requests[0].hung_up.wait(PATIENCE)
            assert (await client.list_tools()).tools

    with world_of([Fault(delay=PATIENCE)]) as world:
        anyio.run(session, world)
        world.model.reply = honest

        assert "Ines Marlow" in cli("resume", cli("runs", "--json").json[0]["run_id"]).out
