"""Errors as the API's JSON, or as a page."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from delvegraph.errors import DelvegraphError, RunBusy, SourceSkipped, UsageError
from delvegraph.text import clean

from .pages import page

_STATUS: dict[type[Exception], int] = {UsageError: 400, RunBusy: 409, SourceSkipped: 422}


def install(app: FastAPI) -> None:
    for kind in (DelvegraphError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _answer)


def _answer(request: Request, error: Exception) -> Response:
    status, message = _STATUS.get(type(error), 500), str(error)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        status, message = 422, f"{'.'.join(map(str, problem['loc']))[:100]}: {problem['msg']}."
    if request.url.path.startswith("/api"):
        return JSONResponse({"error": clean(message)}, status)
    return page("error", status, message=message, missing=status == 404)
