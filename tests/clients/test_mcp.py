"""The MCP server, through the official Python client."""

import asyncio
import json

from conftest import BINARY, QUESTION
from mcp.client.stdio import stdio_client

from mcp import ClientSession, StdioServerParameters


def test_the_official_client_lists_and_calls_the_tools(corrobora, web, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.txt").write_text("A granted note.")
    (tmp_path / "secret.txt").write_text("Not granted.")
    arguments, percents = ["mcp", "--docs", str(tmp_path / "docs"), "--web", *corrobora.flags], []

    async def progress(percent, *_):
        percents.append(percent)

    async def talk(session):
        async def call(name, **given):
            return (await session.call_tool(name, given, progress_callback=progress)).content[0].text

        await session.initialize()
        names = {tool.name for tool in (await session.list_tools()).tools}
        assert names == {"research", "verify", "read", "collections", "status", "report"}

        web.open.clear()
        slow = json.loads(await call("research", question=QUESTION, wait_seconds=1))
        assert slow["state"] == "running" and "report" not in slow
        web.open.set()
        assert json.loads(await call("status", id=slow["id"], wait_seconds=100))["state"] == "completed"
        assert len(percents) > 1
        quote = json.loads(await call("report", id=slow["id"], format="json"))["summary"][0]["quotes"][0]
        stored = json.loads(await call("read", id=slow["id"], target=quote["source"], offset=quote["start"]))
        assert stored["text"].startswith(quote["text"])
        resource = (await session.list_resources()).resources[0]
        assert "1,149 m" in (await session.read_resource(resource.uri)).contents[0].text

        plan = json.loads(await call("research", question=QUESTION, plan_only=True))["plan"]
        plan["parts"][0]["searches"] = ["Varde viaduct"]
        followed = json.loads(await call("research", question=QUESTION, plan=plan))
        assert "1,149 m" in followed["report"]
        assert "0 parts" in await call("research", question=QUESTION, plan={"parts": []})

        text = f"The Varde Bridge is 2,000 m long ([register]({web.url}/register))."
        assert "contradicted" in json.loads(await call("verify", text=text))["report"]
        assert "A granted note." in await call("read", target="a.txt")
        assert "not in a folder" in await call("read", target=str(tmp_path / "secret.txt"))
        assert "unknown field `qestion`" in await call("research", qestion="?")

    async def main():
        server = StdioServerParameters(command=BINARY, args=arguments, env=corrobora.env)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await talk(session)

    asyncio.run(main())
