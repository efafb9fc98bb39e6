from tests.plugin.harness import client  # noqa: F401
from tests.plugin.installation import first_run, plugin, warm, wheels  # noqa: F401
