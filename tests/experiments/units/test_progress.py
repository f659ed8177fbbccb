"""Progress in a log."""

from roughkit.experiments.units.progress import Console


def test_a_log_gets_whole_lines_and_few_updates(capsys):
    console = Console()
    for text in [
        "\rsweep: 1/9",
        "\rsweep: 2/9",
        "\r          \r",
        "warn",
        "ing\n",
        "\r3 s\rend\r\n",
    ]:
        console.write(text)
    assert capsys.readouterr().err == "sweep: 1/9\nwarning\nend\n"
