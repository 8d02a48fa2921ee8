from api.commands.options import Tenant, User, open_runtime
from memlayer.fields import Id, checked


def mcp(user: User, tenant: Tenant = "default") -> None:
    """Serve one user's memory to an MCP client, over stdio."""
    from api.mcp_tools import create_server
    from memlayer.storage.users import Scope

    scope = Scope(*_checked_names(tenant, user))
    with open_runtime() as runtime:
        create_server(runtime, lambda _: scope).run("stdio")


@checked
def _checked_names(tenant: Id, user: Id) -> tuple[str, str]:
    return tenant, user
