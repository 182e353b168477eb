"""Writes gpt-researcher's default report, as its README does: `peer_run.py QUESTION [TIMES]`.

`peer.py` runs this with the peer's own Python. It prints a line of JSON for each report.
"""

import asyncio
import contextlib
import io
import json
import logging
import socket
import sys
import time
from typing import Any


def require_loopback_only() -> None:
    """The peer and its dependencies have no offline switch, so there must be no way out."""
    names = [name for _, name in socket.if_nameindex()]
    if names != ["lo"]:
        sys.exit(f"The peer runs only where lo is the one network interface. Here are: {', '.join(names)}.")


async def research(question: str) -> dict[str, Any]:
    from gpt_researcher import GPTResearcher  # type: ignore[import-not-found]

    started = time.process_time()
    researcher = GPTResearcher(question, verbose=False)
    await researcher.conduct_research()
    report = await researcher.write_report()
    read = [source["url"] for source in researcher.get_research_sources() if source.get("raw_content")]
    return {"report": report, "read": read, "cpu_seconds": time.process_time() - started}


async def main(question: str, times: str = "1") -> None:
    require_loopback_only()
    # Errors are still shown.
    logging.disable(logging.WARNING)
    for _ in range(int(times)):
        # The peer prints its report as it arrives.
        with contextlib.redirect_stdout(io.StringIO()):
            result = await research(question)
        print(json.dumps(result))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
