import errno
import shutil

import pytest

from skribbl.sources.waking import Waker

FOR_EVER = 3600


@pytest.fixture
def waker():
    waker = Waker()
    yield waker
    waker.close()


def woken(waker, seconds=10):
    return waker._woken.wait(seconds)


def test_an_append_wakes_without_asking_for_a_search(waker, tmp_path):
    path = tmp_path / "session.jsonl"
    path.touch()
    waker.watch([tmp_path])
    with path.open("a") as file:
        file.write("{}\n")
    assert woken(waker)
    assert waker.wait(FOR_EVER) is False


def test_a_new_file_asks_for_one_search(waker, tmp_path):
    waker.watch([tmp_path])
    (tmp_path / "new.jsonl").touch()
    assert woken(waker)
    assert [waker.wait(0), waker.wait(0)] == [True, False]


def test_our_own_reading_wakes_nobody(waker, tmp_path):
    (tmp_path / "session.jsonl").write_text("{}\n")
    waker.watch([tmp_path])
    (tmp_path / "session.jsonl").read_text()
    (tmp_path / "store.db-shm").write_text("what SQLite makes for a reader")
    assert not woken(waker, 0.1)


def test_a_folder_that_was_deleted_and_made_again_is_heard(waker, tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    waker.watch([folder])
    shutil.rmtree(folder)
    assert woken(waker)
    waker.wait(0)
    folder.mkdir()
    waker.watch([folder])
    (folder / "new.jsonl").touch()
    assert woken(waker)


def test_a_missing_folder_and_a_lack_of_watches_leave_the_timeout(waker, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(waker._observer, "schedule", refuse)
    waker.watch([tmp_path, tmp_path / "missing"])
    (tmp_path / "new.jsonl").touch()
    assert waker.wait(0.01) is False
    waker.watch([])
