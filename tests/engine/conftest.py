import pytest


@pytest.fixture
def rules(tmp_path):
    """Write a rule file, and return its folder."""

    def write(text, header="version = 1\n"):
        (tmp_path / "own.toml").write_text(header + text)
        return tmp_path

    return write
