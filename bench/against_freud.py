"""Times freud on one thread, on a frame of the fluids whose samples the benchmark `samples` times for Carom."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import freud
import h5py


def last_frame(build: Path, name: str) -> tuple[Any, Any]:
    """Runs one of the benchmarks' workloads, and returns freud's box and the centres."""
    listed = subprocess.check_output([build / "bench" / "carom_bench", "--scenarios"])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "fluid.toml").write_text(json.loads(listed)[f"fluid/{name}"]["text"])
        summary = json.loads(
            subprocess.check_output([build / "carom", "run", "fluid.toml", "--json", "-q"], cwd=folder)
        )
        with h5py.File(Path(folder, summary["output"])) as file:
            positions = file["final_state/position"][:]
    box = freud.box.Box(*summary["box_size"], is2D=summary["dimensions"] == 2)
    return box, box.wrap(positions)


def tasks_for(box: Any, positions: Any) -> dict[str, Callable[[], Any]]:
    """The nearest that freud has to each analysis with its default keys.

    Its order has no correlation. Its S(k) is left out, since it takes minutes even for 1000 wave vectors.
    """
    system = (box, positions)
    spacing = (box.volume / len(positions)) ** (1 / box.dimensions)
    tasks: dict[str, Callable[[], Any]] = {
        "rdf": lambda: freud.density.RDF(200, 5 * spacing).compute(system),
        "clusters": lambda: freud.cluster.Cluster().compute(system, neighbors={"r_max": 1.1}),
    }
    order = freud.order.Hexatic(6) if box.is2D else freud.order.Steinhardt(6)
    return tasks | {"order": lambda: order.compute(system, {"num_neighbors": 6 if box.is2D else 12})}


def main(build: Path) -> None:
    freud.parallel.set_num_threads(1)
    for name in ("spheres_49/1e6", "disks_70/1e6"):
        for analysis, task in tasks_for(*last_frame(build, name)).items():
            start = time.perf_counter()
            task()
            print(f"{name} {analysis}: {time.perf_counter() - start:.3g} s", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "build").resolve())
