"""Runs that only read a start file, and small files to read."""

import gsd.hoomd
import h5py
import numpy as np

CUBE = "0 10 xlo xhi\n0 10 ylo yhi\n0 10 zlo zhi\n"


def scenario(carom, name, lines):
    return carom.write(f't_end = 0\nstart.file = "{name}"\n{lines}')


def start_from(carom, name, lines=""):
    summary = carom.json("run", scenario(carom, name, lines))
    data = carom.datasets(summary["output"])
    found = {key: data[f"final_state/{key}"] for key in ("position", "velocity", "radius", "image")}
    found |= {key: data[f"particles/trajectory/{key}"] for key in ("mass", "species")}
    found["spin"] = data.get("final_state/angular_velocity")
    found["names"] = [data["parameters@species_names"][kind].decode() for kind in found["species"]]
    found["walls"] = [
        kind != b"periodic" for kind in data["particles/trajectory/box@boundary"][: summary["dimensions"]]
    ]
    return summary | found | {"notes": "\n".join(summary["notes"])}


def refusal(carom, name, lines=""):
    return carom("run", scenario(carom, name, lines), status=2).stderr


def data_file(body, box=CUBE):
    return f"Title\n\n2 atoms\n2 atom types\n{box}\n{body}"


def dump_file(columns, rows, bounds="0 10\n0 10\n0 10", flags="pp pp pp"):
    head = f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{len(rows)}\nITEM: BOX BOUNDS {flags}\n{bounds}\n"
    return head + f"ITEM: ATOMS {columns}\n" + "".join(f"{row}\n" for row in rows)


def write_gsd_pair(path, **fields):
    frame = gsd.hoomd.Frame()
    frame.configuration.box = [10, 10, 10, 0, 0, 0]
    usual = {"N": 2, "types": ["A", "B"], "typeid": [0, 1], "position": [[-3, 0, 1], [0, 0, 0]]}
    for key, value in (usual | fields).items():
        setattr(frame.particles, key, value)
    with gsd.hoomd.open(path, "w") as file:
        file.append(frame)


H5MD_POSITIONS = np.array([[2.0, 2, 2], [5, 5, 5], [8, 8, 8]])


def h5md_group(file, name="all"):
    """Three particles at the steps 1000 and 1100."""
    group = file.create_group(f"particles/{name}")
    group["box/edges"] = [10.0] * 3
    group["box"].attrs["boundary"] = ["periodic"] * 3
    group["position/value"], group["position/step"] = [H5MD_POSITIONS - 1, H5MD_POSITIONS], 100
    group["position/step"].attrs["offset"] = 1000
    return group


def write_h5md_with(path, change, **options):
    with h5py.File(path, "w", **options) as file:
        change(h5md_group(file))


def dynamo_file(genus=None, interactions=None, rest='<BC Type="PBC"/>'):
    """As dynamod lays it out. The box reaches from -4 to 4."""
    everyone = '<IDRange Type="All"/>'
    genus = genus or f'<Species Mass="2" Name="Bulk" Type="Point">{everyone}</Species>'
    interactions = interactions or '<Interaction Type="HardSphere" Diameter="D"><IDPairRange Type="All"/></Interaction>'
    points = "".join(
        f'<Pt D="{size}" ID="{n}"><P x="{x}" y="{x}" z="1"/><V x="{n}" y="0" z="-1"/></Pt>\n'
        for n, (x, size) in enumerate([(-3, 1), (0, 2), (3, 1.5)])
    )
    return (
        '<?xml version="1.0"?>\n<DynamOconfig version="1.5.0">\n<Simulation><SimulationSize x="8" y="8" z="8"/>\n'
        f'<Genus>{genus}</Genus><Interactions>{interactions}</Interactions>{rest}<Dynamics Type="Newtonian"/>\n'
        f"</Simulation><ParticleData>\n{points}</ParticleData></DynamOconfig>\n"
    )
