"""Imports the compiled core, and names the package to install if that lacks a shared library."""

import re

# By the start of the library's name: Debian's package, and conda-forge's.
_PACKAGES = {
    "libhdf5": ("libhdf5-dev", "hdf5"),
    "libtbb": ("libtbb-dev", "tbb"),
    "libfmt": ("libfmt-dev", "fmt"),
    "libhwy": ("libhwy-dev", "libhwy"),
    "libicu": ("libicu-dev", "icu"),
    "libbz2": ("libbz2-dev", "bzip2"),
    "libpugixml": ("libpugixml-dev", "pugixml"),
    "libtomlplusplus": ("libtomlplusplus-dev", "tomlplusplus"),
    "libcpp-httplib": ("libcpp-httplib-dev", "cpp-httplib"),
}


def _advice(error: ImportError) -> str | None:
    missing = re.match(r"(lib\S+): cannot open shared object file", str(error))
    for start, (debian, conda) in _PACKAGES.items():
        if missing and missing[1].startswith(start):
            return (
                f"Carom needs {missing[1]}, which is missing. Install {debian} on Debian or Ubuntu, or {conda} from "
                "conda-forge. If that is of another version, build Carom again with pip."
            )
    return None


try:
    import carom._core as core
except ImportError as error:
    if advice := _advice(error):
        raise ImportError(advice) from error
    raise

__all__ = ["core"]
