"""Two worker nodes, with a Docker daemon each and the real worker image."""

import pytest

from tests.cluster.docker_node import DockerNode, DoomedNode
from tests.cluster.drill import lose_a_node_then_a_server
from tests.support.docker.engine import private_engine
from tests.support.docker.fixtures import USES_DOCKER, skipped_if_unavailable

pytestmark = USES_DOCKER


@pytest.fixture
def machine(engine, worker_image, tmp_path):
    archive = tmp_path / "image.tar"
    with skipped_if_unavailable(), private_engine() as machine:
        engine.docker("save", "--output", archive, worker_image)
        machine.docker("load", "--input", archive)
        archive.unlink()
        yield machine


async def test_a_machine_and_then_a_nats_server_die_and_no_message_is_lost(
    machine, engine, worker_image, bobbin, quorum
):
    bobbin.config["thread"]["image"] = worker_image
    nodes = DockerNode(bobbin, "east", engine), DoomedNode(bobbin, "west", machine)
    await lose_a_node_then_a_server(bobbin, quorum, *nodes)
