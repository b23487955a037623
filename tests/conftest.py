import shutil

import pytest
from hypothesis import HealthCheck, settings

from anchored.cli.main import main
from anchored.reports.demo import write_demo

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _private_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ANCHORED_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("ANCHORED_PARAMS", raising=False)


@pytest.fixture(scope="session")
def _untouched_demo(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANCHORED_HOME", str(tmp_path_factory.mktemp("home")))
        write_demo(folder := tmp_path_factory.mktemp("demo"))
    return folder


@pytest.fixture
def demo(_untouched_demo, tmp_path_factory, monkeypatch):
    """The test runs in its own copy of the folder that `anchored demo` writes."""
    folder = shutil.copytree(_untouched_demo, tmp_path_factory.mktemp("copy") / "demo")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def anchored_cli(capsys):
    """Run the command in this process, and give back its status, output and messages."""

    def run(*words):
        status = main([str(word) for word in words])
        printed = capsys.readouterr()
        return status, printed.out, printed.err

    return run
