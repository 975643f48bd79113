"""Large replies that seldom change: compressed once, and not sent again to who has them."""

import gzip
import hashlib
import re
from dataclasses import dataclass
from typing import Any

from litestar import Request, Response


@dataclass(frozen=True)
class Packed:
    media_type: str
    plain: bytes
    zipped: bytes
    digest: str

    @classmethod
    def of(cls, content: bytes, media_type: str) -> "Packed":
        digest = hashlib.sha256(content).hexdigest()[:24]
        return cls(media_type, content, gzip.compress(content, 6, mtime=0), digest)

    def reply(self, request: Request[Any, Any, Any]) -> Response[bytes]:
        # The tag is weak because it stands for both encodings.
        headers = {"ETag": f'W/"{self.digest}"', "Vary": "Accept-Encoding"}
        held = request.headers.get("if-none-match", "")
        if f'"{self.digest}"' in held or held == "*":
            return Response(b"", status_code=304, headers=headers, media_type=self.media_type)
        if not _takes_gzip(request.headers.get("accept-encoding", "")):
            return Response(self.plain, headers=headers, media_type=self.media_type)
        headers["Content-Encoding"] = "gzip"
        return Response(self.zipped, headers=headers, media_type=self.media_type)


def _takes_gzip(accepted: str) -> bool:
    codings = accepted.lower().replace(" ", "").split(",")
    return any(re.fullmatch(r"gzip(;q=(1|0?\.0*[1-9])[\d.]*)?", coding) for coding in codings)
