"""With no R and no network, what needs neither works, and the rest says what to do."""

import socket

from installs.workspace import Workspace, require, run

_STUDY = ("--outcome", "HOMA_IR", "--features", "Alanine:TG 54:6", "--id", "ID")


def offline(space: Workspace) -> str:
    programs, demo = space.from_wheel
    train, external = (demo / f"data/simulated_{name}.csv" for name in ("train", "external"))
    desk = space.desk / "offline"
    desk.mkdir()
    working = [
        ("associations", train, *_STUDY, "--impute", "--out", "net"),
        ("predict", demo / "signature/model.json", external, "--out", "scores.csv"),
    ]
    refused = {
        ("signature", train, *_STUDY, "--out", "signature"): 2,
        ("demo",): 2,
        ("verify", "net"): 2,
        ("setup",): 2,
        ("doctor",): 1,
    }
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and never listening
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        proxies = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), proxy)
        proxies["no_proxy"] = ""
        proxies |= {name.upper(): value for name, value in proxies.items()}
        env = space.awkward(PYHOMA_CACHE=str(space.folder / "no R"), **proxies)

        for command in working:
            run(programs / "pyhoma", *command, cwd=desk, env=env)
        files = set(desk.rglob("*"))
        require({desk / "net/report.html", desk / "scores.csv"} <= files, "A result is missing.")
        for command, status in refused.items():
            said = run(programs / "pyhoma", *command, cwd=desk, env=env, status=status)
            require("pyhoma setup" in " ".join(said.split()), f"No remedy in: {said}")
            require(set(desk.rglob("*")) == files, f"`pyhoma {command[0]}` left files behind.")
    return f"{len(working)} commands work, and {len(refused)} say what to do"
