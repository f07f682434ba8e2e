"""A run's stored events, as server-sent events."""

import asyncio
import json
import re
from collections.abc import AsyncIterator

from fastapi import HTTPException

from delvegraph import runner

from .desk import ACTIVE, Desk

_SECONDS = 0.3
_SILENCE = 50
"""Looks with nothing to send, after which a comment keeps the connection open."""


async def stream(desk: Desk, run_id: str, last_id: str) -> AsyncIterator[str]:
    """It reads the store, so it serves any number of tabs, and a run of another process."""
    seen = re.fullmatch(r"(\d{1,9})\.(\d{1,9})", last_id)
    number, skip = (int(seen[1]), int(seen[2]) + 1) if seen else (0, 0)
    archive, told, quiet = await asyncio.to_thread(desk.archive, run_id), "", 0
    while True:
        try:
            status = (await asyncio.to_thread(desk.record, run_id)).status
        except HTTPException:
            return
        while (batch := await asyncio.to_thread(runner.batch_of, archive, number)) is not None:
            for place, event in list(enumerate(batch))[skip:]:
                yield f"id: {number}.{place}\ndata: {json.dumps(event.model_dump(mode='json'))}\n\n"
            number, skip = number + 1, 0
        if status != told:
            yield f"event: status\ndata: {json.dumps({'status': (told := status)})}\n\n"
        if status not in ACTIVE:
            return
        if not (quiet := quiet + 1) % _SILENCE:
            yield ": working\n\n"
        await asyncio.sleep(_SECONDS)
