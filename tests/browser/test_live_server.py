"""The routes of `carom live`, without a browser."""

import base64
import http.client
import json
import socket
import time
import tomllib
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np
import pytest
from scipy.spatial.distance import pdist


class Client:
    def __init__(self, address):
        parts = urlsplit(address)
        self.port, self.token = parts.port, parts.query.removeprefix("token=")

    def request(self, method, path, headers=None, body=None, **query):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, f"{path}?{urlencode({'token': self.token} | query)}", body, headers or {})
            response = connection.getresponse()
            return response.status, response.read().decode()

    def post(self, path, **query):
        return json.loads(self.request("POST", path, **query)[1])

    def set(self, name, value):
        return self.post("/set", name=name, value=value).get("refusal")

    def steps(self, count, speed=20):
        for _ in range(count):
            time.sleep(0.005)
            yield self.post("/step", speed=speed)

    def sliders(self):
        return {slider["name"]: slider["value"] for slider in self.post("/step", speed=0)["sliders"]}

    def save(self):
        Path("saved.toml").write_text(json.loads(self.request("GET", "/scenario")[1])["toml"])
        return tomllib.loads(Path("saved.toml").read_text())


@pytest.fixture
def client_of(live):
    @contextmanager
    def connect(*arguments, **settings):
        with live(*arguments, **settings) as address:
            yield Client(address)

    return connect


def positions_in(state):
    return np.frombuffer(base64.b64decode(state["frame"]["positions"]["base64"]), np.float32).reshape(-1, 2)


def test_untouched_particles_move_as_in_a_run(carom, client_of):
    with client_of("billiards") as client:
        *_, state = client.steps(30)
    assert state["frame"]["time"] > 3
    summary = carom("run", "billiards", "--json", t_end=repr(state["frame"]["time"]))
    assert state["observables"]["kinetic_energy"] == summary["kinetic_energy"]


def test_sliders_keep_friction_drag_and_a_restitution_that_falls_with_speed(carom, client_of):
    Path("grains.toml").write_text("""
        box = { size = [10, 10], boundary = "walls", drag = 0.1 }
        species.count = 10
        collisions = { friction = 0.3, viscoelastic = { restitution = 0.9, speed = 2 } }
        stage = [{ duration = 1e4 }, { duration = 1, set.collisions.restitution = 0.7 }]
        """)
    with client_of("grains.toml") as client:
        assert client.sliders()["restitution"] == 0.9
        assert client.set("restitution", 0.5) is None
        assert "drag" in client.set("gravity", 1)
        assert client.sliders()["restitution"] == 0.5
        saved = client.save()
    assert saved["collisions"] == {"friction": 0.3, "viscoelastic": {"restitution": 0.5, "speed": 2}}
    assert saved["stage"][1]["set"]["collisions.restitution"] == 0.5
    carom("check", "saved.toml")


def test_radii_grow_without_overlap_and_stop_where_they_jam(carom, client_of):
    with client_of("billiards") as client:
        assert client.set("radius", 1.2) is None
        growths = []
        for state in client.steps(1000, speed=4):
            growths.append(state["frame"]["growth"])
            assert pdist(positions_in(state)).min() > growths[-1] - 1e-5
            if growths[-1] == pytest.approx(2.4):
                break
        assert growths[0] < growths[-1] == pytest.approx(2.4)

        # In their best packing, ten disks have a radius of 0.14820 of the square's side.
        assert client.set("radius", 1.65) is None
        assert "jam" in next(state["refusal"] for state in client.steps(1000) if "refusal" in state)
        assert 1.3 < client.sliders()["radius"] < 1.4821
        assert client.set("radius", 1.65) is None
        assert "jam" in client.post("/restart")["refusal"]
        assert client.set("radius", 1.25) is None
        client.save()
    assert carom("run", "saved.toml", "--json")["packing_fraction"] == pytest.approx(10 * np.pi * 1.25**2 / 100)


def test_balls_that_have_settled_can_grow(client_of):
    # Ten would fill the floor from wall to wall, which is a true jam.
    settings = {"species.0.count": 7, "collisions.restitution": 0.3, "collisions.wall_restitution": 0.3}
    with client_of("billiards", **settings) as client:
        next(state for state in client.steps(2000, speed=100) if state["frame"]["time"] > 100)
        assert client.set("radius", 0.7) is None
        state = next(state for state in client.steps(2000) if "refusal" in state or state["frame"]["growth"] > 1.3999)
        assert "refusal" not in state
        # From 5 / 7 on, the row must buckle or jam. Either way, time goes on.
        assert client.set("radius", 0.8) is None
        until = state["frame"]["time"] + 5
        assert any(state["frame"]["time"] > until for state in client.steps(2000, speed=2))


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        # The floor is at its rest position then.
        ("shaken", {"t_end": 2.5, "measure_from": 0, "species.0.radius": "{lognormal = [-0.7, 0.1]}"}),
        ("cooling", {"species.0.count": 200, "stage.1.duration": 2, "start.replicate": "[2, 1]"}),
        ("jamming", {}),
        ("cradle", {}),
        ("disk-eos", {"t_end": 1, "measure_from": 0}),
    ],
)
def test_saved_settings_run_and_a_restart_keeps_them(carom, client_of, name, settings):
    with client_of(name, **settings) as client:
        before = client.post("/step", speed=0)["observables"]["packing_fraction"]
        assert client.set("radius", 1.1 * client.sliders()["radius"]) is None
        assert client.set("restitution", 0.95) is None
        client.save()
        assert client.post("/restart") == {}
        assert client.post("/step", speed=0)["frame"]["time"] == 0
        list(client.steps(10))
        assert client.sliders()["restitution"] == 0.95
    assert carom("run", "saved.toml", "--json")["packing_fraction"] == pytest.approx(1.21 * before)


def test_the_shear_slider_sets_how_fast_the_images_slide(carom, client_of):
    Path("sheared.toml").write_text("""
        box = { size = [10, 10], shear_rate = 0.5 }
        species.count = 10
        stage = [{ duration = 1e4 }, { duration = 1, set.box.shear_rate = 2 }]
        """)
    with client_of("sheared.toml") as client:
        assert "gravity" not in client.sliders()
        assert client.set("shear_rate", -0.01) is None
        before, *_, after = (state["frame"] for state in client.steps(5, speed=1))
        assert after["tilt"] - before["tilt"] == pytest.approx(-0.01 * 10 * (after["time"] - before["time"]))
        saved = client.save()
    assert saved["box"]["shear_rate"] == saved["stage"][1]["set"]["box"]["shear_rate"] == -0.01
    carom("check", "saved.toml")


def test_sliders_drive_the_walls_and_the_source_of_a_box_that_begins_empty(carom, client_of):
    Path("filling.toml").write_text("""
        t_end = 1
        box = { size = [40, 40], boundary = "walls" }
        species = { name = "grain", count = 0, temperature = 1 }
        source = { species = "grain", region = { from = [5, 5], to = [35, 35] }, rate = 1 }
        wall = [{ side = "x+", velocity = [0.3, 0.4] }, { side = "y-", absorbs = true }]
        """)
    with client_of("filling.toml") as client:
        assert client.post("/step", speed=0)["frame"]["count"] == 0
        assert "source_rate" in client.set("radius", 1)
        assert "above 0" in client.set("source_rate", 0)
        assert client.set("source_rate", 4) is client.set("wall_speed", 1) is None
        state = next(state for state in client.steps(1000) if state["frame"]["time"] > 25)
        time, counts = state["frame"]["time"], state["observables"]
        assert state["frame"]["walls"]["high"][0] == pytest.approx(40 + 0.6 * time)
        # Even at random times, the number would lie within three standard deviations.
        assert counts["inserted"] == pytest.approx(4 * time, rel=0.3)
        assert len(positions_in(state)) == counts["particles"] == counts["inserted"] - counts["absorbed"]
        saved = client.save()
    assert saved["source"]["rate"] == 4
    assert saved["wall"][0]["velocity"] == pytest.approx([0.6, 0.8])
    carom("check", "saved.toml")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["shear", "chute", "piston", "hopper", "effusion"])
def test_every_slider_of_a_flow_can_be_moved_and_saved(carom, client_of, name):
    with client_of(name) as client:
        for slider, value in client.sliders().items():
            assert client.set(slider, 0.9 * value) is None
        assert all("frame" in state for state in client.steps(3))
        client.save()
    carom("check", "saved.toml")


def test_a_hybrid_model_goes_on_from_where_it_is(client_of):
    with client_of("bouncing_ball", y0=1000) as client:
        *_, before = client.steps(5, speed=2)
        assert client.set("g", 1) is None
        *_, after = client.steps(5, speed=2)
        (t0, _, y0, _, v0, _), (t1, _, y1, _, v1, _) = before["rows"][-1], after["rows"][-1]
        assert (y0, v0) == pytest.approx((1000 - 9.81 / 2 * t0**2, -9.81 * t0))
        assert (y1, v1) == pytest.approx((y0 + v0 * (t1 - t0) - (t1 - t0) ** 2 / 2, v0 - (t1 - t0)))
        assert "from 0 to 1" in client.set("k", 2)
        assert "at least the radius" in client.set("radius", 1001)
        assert "in the way" in client.set("radius", 1000)
        assert client.set("y0", 5) is None
        assert client.post("/step", speed=0)["rows"] == [[0, 0, 5, 0, 0, 0]]


@pytest.mark.parametrize("model", ["pendulum", "bouncing_ball", "stairs", "price"])
def test_every_parameter_has_a_slider_and_is_saved(carom, client_of, model):
    parameters = tomllib.loads(carom("check", model, "--json")["config"])["parameters"]
    with client_of(model) as client:
        assert sorted(client.sliders()) == sorted(parameters)
        for name, value in client.sliders().items():
            list(client.steps(1, speed=1))
            assert client.set(name, value + 1 if name in ("drag_law", "step_count") else 1.01 * value + 1e-3) is None
        saved = client.save()["parameters"]
    assert [name for name in parameters if saved[name] == parameters[name]] == []
    assert carom("run", "saved.toml", "--json")["failed"] == 0


def test_a_motion_that_fails_can_be_restarted(client_of):
    with client_of("price") as client:
        assert client.set("supply_slope", -1e12) is None
        assert "finite" in next(state["failure"] for state in client.steps(100) if "failure" in state)
        assert client.set("supply_slope", 20) is None
        client.post("/restart")
        assert "rows" in client.post("/step", speed=1)


def test_only_its_own_page_is_answered(client_of):
    Path("secret.txt").write_text("secret")
    with client_of("price") as client, client_of("price") as other:
        assert len(client.token) == 32
        assert client.token != other.token
        own = f"localhost:{client.port}"
        assert client.request("GET", "/", {"Host": own, "Origin": f"http://{own}"})[0] == 200
        for method, path in [("GET", "/"), ("GET", "/scenario"), ("POST", "/set")]:
            change = {"name": "stock_rate", "value": 9}
            for token in ("", other.token, client.token[:-1]):
                assert client.request(method, path, token=token, **change)[0] == 403
            for header in ({"Host": "example.org"}, {"Origin": "null"}, {"Origin": f"http://127.0.0.1:{other.port}"}):
                assert client.request(method, path, header, **change)[0] == 403
        assert client.sliders()["stock_rate"] == 0.3
        for path in ("/secret.txt", "/../secret.txt", "/set", f"/{Path('secret.txt').resolve()}"):
            assert client.request("GET", path)[0] == 404
        for query in ({}, {"speed": "nan"}, {"speed": -1}, {"speed": "<b>"}):
            assert client.request("POST", "/step", **query)[0] == 400

        listening = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        assert [row[1] for row in listening if row[3] == "0A" and row[1].endswith(f":{client.port:04X}")] == [
            f"0100007F:{client.port:04X}"
        ]


def test_requests_are_bounded_and_an_idle_one_does_not_hold_up_the_end(client_of):
    with client_of("price") as client:
        assert client.request("POST", "/restart", body=b"x" * 100_000)[0] == 413
        assert client.request("POST", "/restart", body=iter([b"x"]))[0] == 413
        with socket.create_connection(("127.0.0.1", client.port), timeout=30) as connection:
            head = f"GET /?token={client.token} HTTP/1.1\r\nHost: 127.0.0.1:{client.port}\r\n"
            with suppress(ConnectionError):
                connection.sendall((head + "X-Filler: 0123456789\r\n" * 10_000 + "\r\n").encode())
            assert b" 400 " in connection.recv(100)
        idle = socket.create_connection(("127.0.0.1", client.port))
        assert client.request("GET", "/")[0] == 200
    idle.close()


def test_a_port_can_be_chosen_and_bad_input_is_refused(carom, client_of):
    with client_of("price") as client:
        assert "taken" in carom("live", "price", "--port", client.port, status=2).stderr
    with client_of("price", "--port", client.port) as again:
        assert (again.port, again.request("GET", "/")[0]) == (client.port, 200)
    assert "billiards" in carom("live", "biliards", status=2).stderr
    assert "radius" in carom("live", "bouncing_ball", status=2, y0=0).stderr
