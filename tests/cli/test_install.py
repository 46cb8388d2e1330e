import pytest

EXAMPLE = ["-f", "cluster.yaml", "-f", "release.yaml"]


@pytest.fixture(params=["cmake --install", "deb"])
def prefix(request, run, tmp_path):
    if request.param == "deb":
        run("cpack", "--config", "build/CPackConfig.cmake", "-B", tmp_path / "package")
        run("dpkg-deb", "--extract", *(tmp_path / "package").glob("stowage_*.deb"), tmp_path)
    else:
        run("cmake", "--install", "build", "--prefix", tmp_path / "usr")
    return tmp_path / "usr"


def test_an_installed_copy_runs_the_example_and_builds_the_plugin(prefix, run, tmp_path):
    examples = prefix / "share/doc/stowage/examples"
    assert "5 placed" in run(prefix / "bin/kubectl-stowage", "schedule", *EXAMPLE, cwd=examples).stdout
    assert "_stowage" in (prefix / "share/bash-completion/completions/stowage").read_text()

    run("cmake", "-S", examples / "plugin", "-B", tmp_path / "plugin", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "plugin")
    assert (
        "shop/web-1 -> " in run(tmp_path / "plugin/keep_headroom", "cluster.yaml", "release.yaml", cwd=examples).stdout
    )
