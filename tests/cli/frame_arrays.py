"""Reads results for the tests that work an analysis out again from the frames."""

import h5py
import numpy as np
import xarray as xr


def run(carom, text, *options, **settings):
    summary = carom.json("run", carom.write(text), *options, settings=settings)
    return summary, carom.folder / summary["output"]


def analysis(path, name):
    return xr.load_dataset(path, group=f"analysis/{name}", engine="h5netcdf")


def frames(path):
    with h5py.File(path) as file:
        group = file["particles/trajectory"]
        read = {name: group[f"{name}/value"][:] for name in ("position", "velocity", "image")}
        read |= {name: group[name][:] for name in ("mass", "species")}
        read |= {"time": group["position/time"][:], "sides": np.diag(group["box/edges/value"][0])}
        read["radius"] = file["final_state/radius"][:]
    return read | {"unwrapped": read["position"] + read["image"] * read["sides"]}
