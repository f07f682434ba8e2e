"""The run that a refresh starts from."""

from delvegraph.errors import StoreError
from delvegraph.state import Result
from delvegraph.tools import Archive


def earlier_of(archive: Archive) -> tuple[Archive, Result]:
    record = archive.record()
    earlier = Archive(archive.store, record.refreshes if record else "")
    if (result := earlier.result()) is None:
        raise StoreError(f"Run {earlier.run_id}, which this one refreshes, is no longer stored.")
    return earlier, result
