"""Calls an MCP server's tools with the official client, which checks each answer against its schema.

Usage: client.py COMMAND [ARGUMENT]...

Standard input is a JSON list of [tool, arguments]. Standard output gets a JSON list of the results.
"""

import asyncio
import json
import os
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def call_all(
    server: StdioServerParameters, calls: list[tuple[str, dict[str, object]]]
) -> list[object]:
    async with stdio_client(server) as (read, write), ClientSession(read, write) as session:
        await session.initialize()
        await session.list_tools()
        results = await asyncio.gather(*(session.call_tool(*call) for call in calls))
    return [result.model_dump(mode="json", by_alias=True) for result in results]


def main() -> None:
    command, *arguments = sys.argv[1:]
    server = StdioServerParameters(command=command, args=arguments, env=dict(os.environ))
    json.dump(asyncio.run(call_all(server, json.load(sys.stdin))), sys.stdout)


if __name__ == "__main__":
    main()
