"""Send a report of late outcomes to the service, from a machine that has no database password."""

import json
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from pydantic import TypeAdapter

from bpos_graph.bridges.outcomes import Change
from bpos_graph.bridges.reports import Report
from bpos_graph.errors import BposError, InputError, SetupError, UnavailableError


def send(url: str, token: str, report: Report) -> list[Change]:
    if not url.startswith(("http://", "https://")):
        raise InputError(f"The service's URL should start with https:// or http://, and {url!r} doesn't.")
    if not (token.isascii() and token.isidentifier()):
        raise SetupError("BPOS_TOKEN holds no token. Set it to a runner's, from `bpos token create`.")
    address = f"{url.rstrip('/').removesuffix('/api')}/api/outcomes"
    try:
        request = Request(address, json.dumps(report.model_dump()).encode(), {"Content-Type": "application/json"})
        request.add_unredirected_header("Authorization", f"Bearer {token}")
        try:
            with urlopen(request, timeout=120) as answer:
                return TypeAdapter(list[Change]).validate_python(json.load(answer))
        except HTTPError as error:
            raise BposError(f"{url} answered {error.code}: {json.load(error)['detail']}") from None
    except (OSError, HTTPException) as error:
        raise UnavailableError(f"{url} can't be reached ({error}). It is safe to run this again.") from None
    except (ValueError, LookupError, TypeError):
        raise SetupError(f"{url} didn't answer as `bpos serve` does. Check the URL, and that it is up.") from None
