import os
import signal
import sys
from pathlib import Path

import pytest
import verifiers.v1 as vf
from hypothesis import settings
from verifiers.v1.runtimes import provision_runtime

from envkit import UserError
from envkit.cli import main
from envkit.image import default_tag, docker

# A shell starts a background job with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def image():
    """A local sandbox image. Nothing is ever pulled."""
    tag = os.environ.get("ENVKIT_IMAGE") or default_tag()
    try:
        docker("ps", doing="reach a Docker engine")
        docker("image", "inspect", tag, doing=f"find {tag}, which `uv run envkit image` builds")
    except UserError as error:
        if os.environ.get("ENVKIT_REQUIRE_DOCKER"):
            raise
        pytest.skip(str(error).splitlines()[0].rstrip(":"))
    return tag


@pytest.fixture
async def host():
    """The subprocess runtime, with a `python3` that has pandas."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    async with provision_runtime(vf.SubprocessConfig(), env={"PATH": path}) as runtime:
        yield runtime


@pytest.fixture
async def container(image):
    async with provision_runtime(vf.DockerConfig(image=image, workdir="/workspace")) as runtime:
        yield runtime


@pytest.fixture
def envkit(capsys):
    """Runs the command, and returns what it printed."""

    def run(*arguments):
        capsys.readouterr()
        main([str(argument) for argument in arguments])
        return capsys.readouterr().out

    return run
