"""What an endpoint asks for: the Memory, and a caller in some role. The guard has already checked the token."""

from typing import Annotated, Any

from fastapi import Depends, Request

from bpos_graph.errors import BposError
from bpos_graph.memory.memory import Memory
from bpos_graph.service.tokens import Caller, Role


class UnauthorizedError(BposError):
    """The request has no token, or one that is unknown or revoked."""


class ForbiddenError(BposError):
    """The token's role doesn't allow this."""


async def _memory(request: Request) -> Any:
    return request.app.state.connection.memory


def check_role(who: Caller, *roles: Role) -> Caller:
    if who.role not in (*roles, "admin"):
        needed = " or ".join((*roles, "admin"))
        raise ForbiddenError(f"This takes the role {needed}, and your token's is {who.role}. Use another token.")
    return who


def caller_in(*roles: Role) -> Any:
    """A dependency that lets these roles through, and an admin."""

    async def caller(request: Request) -> Caller:
        return check_role(request.scope["caller"], *roles)

    return Depends(caller)


TheMemory = Annotated[Memory, Depends(_memory)]
Viewer = Annotated[Caller, caller_in("viewer", "reviewer", "runner")]
Reviewer = Annotated[Caller, caller_in("reviewer")]
Runner = Annotated[Caller, caller_in("runner")]
Writer = Annotated[Caller, caller_in("reviewer", "runner")]
Admin = Annotated[Caller, caller_in()]
