from types import SimpleNamespace

from pyhoma import progress


def test_a_log_gets_the_time_left_once_a_minute(monkeypatch):
    clock, lines = iter(range(0, 1000, 40)), []
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with progress.listening(progress.in_lines(lines.append)), progress.track("Folds", 6) as advance:
        for _ in range(6):
            advance(1)
    assert lines == [
        "Folds: 2 of 6 done, about 3 min left.",
        "Folds: 4 of 6 done, about 1 min left.",
    ]
