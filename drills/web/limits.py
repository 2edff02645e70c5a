"""How large and how slow a request may be. Its form is read here, once its stated size has passed."""

from anyio import move_on_after
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request

LONGEST_ADDRESS, LARGEST_HEADERS_KB = 4000, 32  # the first in characters, with its query
LARGEST_FORM_MB, LARGEST_FIELD_KB = 1, 128  # the longest written answer fits a field, in any script
MOST_FIELDS, MOST_FIELDS_WITH_FILES, MOST_FILES = 6000, 20, 500
SECONDS_FOR_A_FORM, SECONDS_FOR_FILES = 30, 1800
_FORM, _WITH_FILES = "application/x-www-form-urlencoded", "multipart/form-data"


def overlong_head(request: Request) -> tuple[str, int] | None:
    """The refusal and its status."""
    if (length := len(request.scope["raw_path"]) + len(request.scope["query_string"])) > LONGEST_ADDRESS:
        return f"The address has {length:,} characters; the limit is {LONGEST_ADDRESS:,}.", 414
    if sum(len(name) + len(value) for name, value in request.headers.raw) > LARGEST_HEADERS_KB * 1024:
        return f"The request's headers are larger than the limit of {LARGEST_HEADERS_KB} KB.", 431
    return None


async def form_of(request: Request, upload_mb: int) -> FormData:
    """`upload_mb` is 0 where no file is taken."""
    length, kind = request.headers.get("content-length"), request.headers.get("content-type", "").partition(";")[0]
    if length is None or "transfer-encoding" in request.headers:
        raise HTTPException(411, "The request does not state its length.")
    has_files = kind == _WITH_FILES and upload_mb > 0
    if int(length) > (limit := upload_mb if has_files else LARGEST_FORM_MB) * 2**20:
        raise HTTPException(413, f"That is larger than the limit of {limit:,} MB.")
    if kind != _FORM and not has_files:
        raise HTTPException(415, f"This address takes only a form{'' if upload_mb else ', with no file'}.")
    fields, seconds = (MOST_FIELDS_WITH_FILES, SECONDS_FOR_FILES) if has_files else (MOST_FIELDS, SECONDS_FOR_A_FORM)
    with move_on_after(seconds):
        return await request.form(max_files=MOST_FILES, max_fields=fields, max_part_size=LARGEST_FIELD_KB * 1024)
    raise HTTPException(408, f"The request took longer to arrive than the limit of {seconds:,g} seconds.")
