"""Finding a local model's files: in a folder, in Hugging Face's cache, or by download."""

from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

import httpx2
from huggingface_hub import RepoFile, errors, list_repo_tree, snapshot_download

from bpos_graph.errors import SetupError, UnavailableError
from bpos_graph.progress import say

# A repo often holds the same weights again in several other formats.
_NEEDED = ["config.json", "generation_config.json", "tokenizer*.json", "chat_template.*", "model*.safetensors*"]


def fetch(repo: str) -> Path:
    """The folder that holds the model. Once it is all there, the network isn't touched again."""
    if (folder := Path(repo).expanduser()).is_dir():
        return folder.resolve()
    try:
        with suppress(errors.LocalEntryNotFoundError):
            return Path(snapshot_download(repo, allow_patterns=_NEEDED, local_files_only=True))
        return _download(repo)
    except errors.HFValidationError as error:
        raise SetupError(f"local:{repo} is neither a folder nor a Hugging Face repo. Check the name.") from error
    except (httpx2.HTTPError, errors.LocalEntryNotFoundError, errors.XetDownloadError, ConnectionError) as error:
        if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            raise SetupError(
                f"local:{repo} is not a folder, and Hugging Face doesn't serve it (HTTP {error.response.status_code}). "
                "Check the name, and set HF_TOKEN if the repo is private or gated."
            ) from error
        raise UnavailableError(f"{repo} can't be downloaded just now ({error!r:.200}). Try again later.") from error
    except OSError as error:
        raise SetupError(f"{repo} can't be saved ({error}). Make room, or set HF_HOME to another folder.") from error


def _download(repo: str) -> Path:
    files = [entry for entry in list_repo_tree(repo) if isinstance(entry, RepoFile)]
    sizes = {file.path: file.size for file in files if any(fnmatch(file.path, p) for p in _NEEDED)}
    if not any(name.endswith(".safetensors") for name in sizes):
        raise SetupError(f"{repo} has no model.safetensors. Choose a repo with weights in that format.")
    say(f"Downloading {repo} ({sum(sizes.values()) / 1e6:,.1f} MB)")
    return Path(snapshot_download(repo, allow_patterns=_NEEDED))
