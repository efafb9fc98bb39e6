import pytest

from tests.hosts.host import Host
from tests.plugin.installation import first_run, plugin, warm, wheels  # noqa: F401


@pytest.fixture
def host(plugin, warm, project):  # noqa: F811
    return Host(plugin, project)
