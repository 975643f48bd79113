"""Large replies that seldom change. Each is compressed once, and has an ETag."""

import gzip
import hashlib
import re
from typing import Any

from litestar import Request, Response

_LARGE = 2**20  # past this, harder compression takes longer than sending the bytes that it saves


class CachedReply:
    def __init__(self, content: bytes, media_type: str) -> None:
        self._plain, self._media_type = content, media_type
        self._gzipped = gzip.compress(content, 6 if len(content) < _LARGE else 1, mtime=0)
        self._tag = f'"{hashlib.sha256(content).hexdigest()[:24]}"'

    def reply(self, request: Request[Any, Any, Any]) -> Response[bytes]:
        # The tag is weak because it stands for both encodings.
        headers = {"ETag": f"W/{self._tag}", "Vary": "Accept-Encoding"}
        known = request.headers.get("if-none-match", "")
        if self._tag in known or known == "*":
            return Response(b"", status_code=304, headers=headers, media_type=self._media_type)
        if not _accepts_gzip(request.headers.get("accept-encoding", "")):
            return Response(self._plain, headers=headers, media_type=self._media_type)
        headers["Content-Encoding"] = "gzip"
        return Response(self._gzipped, headers=headers, media_type=self._media_type)


def _accepts_gzip(accepted: str) -> bool:
    codings = accepted.lower().replace(" ", "").split(",")
    return any(re.fullmatch(r"gzip(;q=(1|0?\.0*[1-9])[\d.]*)?", coding) for coding in codings)
