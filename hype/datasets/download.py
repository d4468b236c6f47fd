"""Fetching one published file, unattended."""

import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import pooch
from tqdm import tqdm

from hype.datasets.digests import defect, verify
from hype.errors import HypeError
from hype.files import atomic_file
from hype.spec.dataset import Download

PAUSES = (2, 10)  # seconds before each retry
TIMEOUT = 60  # seconds of silence
LOOPBACK = ("127.0.0.1", "::1", "localhost")


class Damaged(OSError):
    """What arrived is not the published file."""


def fetch(download: Download, target: Path) -> None:
    """Put the file at `target`, whole and checked, or nothing. A file already there is checked and kept."""
    if target.exists():
        verify(download, target)
        return
    for pause in (*PAUSES, None):
        try:
            _attempt(download, target)
            return
        except (OSError, HypeError) as error:  # the errors of `requests` are OSErrors
            status = getattr(getattr(error, "response", None), "status_code", 500)
            if pause is None or isinstance(error, HypeError) or (status < 500 and status not in (408, 429)):
                raise HypeError(
                    f"Could not download {download.url}: {error}\nTo supply it by hand, save it as "
                    f"{target.absolute()} and run the same command again."
                ) from None
            print(f"{download.url}: {error}. Trying again in {pause} s.", file=sys.stderr)
            time.sleep(pause)


def _require_https(url: str) -> None:
    parts = urlsplit(url)
    if parts.scheme != "https" and not (parts.scheme == "http" and parts.hostname in LOOPBACK):
        raise HypeError(f"{url} is not HTTPS.")


def _check_redirect(response: Any, **_: Any) -> None:
    if response.is_redirect:
        _require_https(urljoin(response.url, response.headers["location"]))


def _attempt(download: Download, target: Path) -> None:
    _require_https(download.url)
    host = urlsplit(download.url).hostname
    interval = 0.2 if sys.stderr.isatty() else 30
    # pooch tests the bar's truth, which tqdm refuses to give without a total.
    with (
        tqdm(desc=download.file, total=1, unit="B", unit_scale=True, mininterval=interval) as bar,
        atomic_file(target) as draft,
    ):
        pooch.HTTPDownloader(
            progressbar=bar,
            chunk_size=1 << 16,
            timeout=TIMEOUT,
            hooks={"response": _check_redirect},
            proxies={"no_proxy": host} if host in LOOPBACK else {},
        )(download.url, draft, None)
        draft.flush()
        if problem := defect(download, Path(draft.name)):
            raise Damaged(problem)
