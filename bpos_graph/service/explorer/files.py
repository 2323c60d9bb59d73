"""The explorer's page and files. Their URLs hold a hash of them all, so a browser may keep them for good."""

from pathlib import PurePosixPath
from string import Template

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse
from starlette.convertors import PathConvertor, register_url_convertor

from bpos_graph.paths import SHIPPED
from bpos_graph.procedure.skillset import fingerprint

FOLDER = SHIPPED / "services" / "explorer"
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
FOR_GOOD = {"Cache-Control": "public, max-age=31536000, immutable"}


class _View(PathConvertor):
    """Any path but the API's, whose 404 and 405 stay JSON."""

    regex = "(?!api/).*"


register_url_convertor("view", _View())


def router() -> APIRouter:
    paths = [path for path in sorted(FOLDER.rglob("*")) if path.suffix in TYPES]
    files = {path.relative_to(FOLDER).as_posix(): path.read_text("utf-8") for path in paths}
    files["css/all.css"] = "\n".join(files.pop(name) for name in list(files) if name.endswith(".css"))
    static = f"/static/{fingerprint(files)}"
    # Every module is named in the page, so that none waits for the one that imports it.
    modules = [name for name in files if name.endswith(".js") and name != "theme.js"]
    preloads = "\n    ".join(f'<link rel="modulepreload" href="{static}/{name}" />' for name in modules)
    page = Template((FOLDER / "index.html").read_text("utf-8")).substitute(static=static, preloads=preloads)
    routes = APIRouter(include_in_schema=False)

    @routes.get(static + "/{name:path}")
    async def explorer_file(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name], media_type=TYPES[PurePosixPath(name).suffix], headers=FOR_GOOD)

    @routes.get("/{view:view}")
    async def explorer_page(view: str) -> Response:
        is_known = not view or f"views/{view}.js" in files
        return HTMLResponse(page, 200 if is_known else 404, {"Cache-Control": "no-cache"})

    return routes
