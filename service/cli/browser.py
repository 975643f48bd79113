"""Opening a page for someone at a terminal."""

import os
import sys
import threading


def open_in_browser(url: str) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return
    # Without a display, Python would start a text browser on top of the server's terminal.
    shown = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if shown or sys.platform in ("darwin", "win32"):
        import webbrowser

        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
