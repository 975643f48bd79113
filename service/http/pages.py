"""The files that a browser loads. All come from this installation, so they work offline."""

import asyncio
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from litestar import Request, Response, Router, get

from service.http.cached_reply import CachedReply
from service.http.problems import HttpError

_SERVICE = Path(__file__).parent.parent
# The first prefix that fits wins.
_FOLDERS = {
    "maps/": _SERVICE / "features" / "maps" / "static",
    "swagger/": Path(str(distribution("swagger-ui-py").locate_file("swagger_ui/static"))),
    "docs/": _SERVICE / "http" / "static",
    "": _SERVICE / "web" / "static",
}
# Not `mimetypes`: on Windows it reads the registry, which may call a script plain text.
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".ico": "image/x-icon",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}


def pages() -> Router:
    @get("/")
    async def dashboard(request: Request[Any, Any, Any]) -> Response[bytes]:
        return (await asyncio.to_thread(_static, "index.html")).reply(request)

    @get("/docs")
    async def docs(request: Request[Any, Any, Any]) -> Response[bytes]:
        # The page's links are relative, so that they also work under a proxy's prefix.
        if request.scope["raw_path"].endswith(b"/"):
            return Response(b"", status_code=308, headers={"Location": "../docs"})
        return (await asyncio.to_thread(_static, "docs/index.html")).reply(request)

    @get("/static/{name:path}")
    async def static(request: Request[Any, Any, Any]) -> Response[bytes]:
        name = str(request.path_params["name"]).lstrip("/")
        return (await asyncio.to_thread(_static, name)).reply(request)

    return Router("/", route_handlers=[dashboard, docs, static])


def _static(name: str) -> CachedReply:
    prefix = next(prefix for prefix in _FOLDERS if name.startswith(prefix))
    # The name is looked up among the folder's files, and never joined to a path.
    file = _listed(prefix).get(name)
    if not (file and file.exists()):
        _listed.cache_clear()  # the folder may have changed
        file = _listed(prefix).get(name)
    if not file or file.suffix not in _TYPES:
        raise HttpError(404, f"This server has no file {name[:100]!r}.")
    return _file(file)


@cache
def _listed(prefix: str) -> dict[str, Path]:
    folder = _FOLDERS[prefix]
    return {prefix + file.relative_to(folder).as_posix(): file for file in folder.rglob("*.*")}


def _file(path: Path) -> CachedReply:
    return _read(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=512)
def _read(path: Path, _changed: int) -> CachedReply:
    return CachedReply(path.read_bytes(), _TYPES[path.suffix])
