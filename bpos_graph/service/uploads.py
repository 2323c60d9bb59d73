"""Pages that come in a request, laid out as the folder that the library reads."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bpos_graph.errors import InputError, PageError
from bpos_graph.wording import brief

_NAME = r"[^./\\:\0-\x1f\ud800-\udfff][^/\\:\0-\x1f\ud800-\udfff]*"
_PATH = re.compile(rf"{_NAME}/{_NAME}\.md")


@contextmanager
def folder_of(pages: Mapping[str, str]) -> Iterator[Path]:
    """A PageError raised inside names the files as they were uploaded."""
    with TemporaryDirectory() as folder:
        for path, text in pages.items():
            if not _PATH.fullmatch(path):
                raise InputError(f"The path {brief(path)} should be SKILLSET/PAGE.md, as in coding/skillset.md.")
            file = Path(folder, path)
            try:
                file.parent.mkdir(exist_ok=True)
                file.write_bytes(text.encode(errors="surrogatepass"))
            except OSError as error:
                raise InputError(f"The path {brief(path)} can't be a file's ({error.strerror}). Rename it.") from None
        try:
            yield Path(folder)
        except PageError as error:
            raise PageError(str(error).replace(folder + os.sep, "").replace(folder, "pages")) from None
