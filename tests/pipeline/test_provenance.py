import pytest

from hype.pipeline import provenance

CORE = "processor\t: 0\ncpu family\t: 25\nmodel\t\t: 17\nmodel name\t: AMD EPYC\npower management:\n\n"


@pytest.mark.parametrize(
    ("text", "name"), [(2 * CORE, "AMD EPYC (family 25, model 17)"), ("CPU part\t: 0xd0c\n", "arm")]
)
def test_hardware_tells_the_generations_of_a_processor_apart(tmp_path, monkeypatch, text, name):
    (tmp_path / "cpuinfo").write_text(text)
    monkeypatch.setattr(provenance, "CPU_INFO", tmp_path / "cpuinfo")
    monkeypatch.setattr("platform.processor", lambda: "arm")
    assert provenance.hardware().rpartition(", ")[0] == name
