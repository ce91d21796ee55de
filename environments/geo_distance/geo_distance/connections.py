"""One pool of connections for the rollouts that overlap in time.

A harness is never told that its run is over, so the last rollout to leave closes the pool.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp

_pools: dict[asyncio.AbstractEventLoop, aiohttp.ClientSession] = {}
_users: Counter[asyncio.AbstractEventLoop] = Counter()


@asynccontextmanager
async def shared_pool() -> AsyncIterator[aiohttp.ClientSession]:
    """A client with no limit on time or connections, which keeps nothing of any one rollout."""
    loop = asyncio.get_running_loop()
    if loop not in _pools:
        _pools[loop] = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=None),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
    _users[loop] += 1
    try:
        yield _pools[loop]
    finally:
        _users[loop] -= 1
        if not _users[loop]:
            del _users[loop]
            await _pools.pop(loop).close()
