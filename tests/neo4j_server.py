"""A pytest plugin that gives the tests a real Neo4j, and never the one that holds somebody's work."""

import os
from contextlib import closing

import docker
import pytest

from bpos_graph.graph import embedded
from bpos_graph.graph.address import Address
from bpos_graph.graph.embedded import jars


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    if uri := os.environ.get("BPOS_TEST_NEO4J_URI"):
        username = os.environ.get("BPOS_TEST_NEO4J_USERNAME", "neo4j")
        yield Address(uri, username, os.environ.get("BPOS_TEST_NEO4J_PASSWORD", ""))
    elif image := local_image():
        from testcontainers.community.neo4j import Neo4jContainer

        with Neo4jContainer(image, username="neo4j", password=os.urandom(24).hex()) as container:
            yield Address(container.get_connection_url(), container.username, container.password, "neo4j")
    else:
        home = tmp_path_factory.mktemp("home")
        try:
            yield embedded.up(home)
        finally:
            embedded.down(home)


def local_image():
    """The image of the pinned release, if an engine has it already."""
    image = next(f"neo4j:{jar.version}" for jar in jars.pinned() if jar.name == "neo4j")
    try:
        with closing(docker.from_env(timeout=5)) as engine:
            engine.images.get(image)
    except (docker.errors.DockerException, OSError):
        return None
    return image
